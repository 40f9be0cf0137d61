// The rules that must hold. It keeps its own account of what the host and the human saw, and compares.
import { join } from 'node:path'
import { overlaps } from '../../src/paths/folders.ts'
import { dispatches, openDispatches } from '../../src/team/dispatch/store.ts'
import { groups, isAvailable } from '../../src/team/groups/store.ts'
import { sessions } from '../../src/team/sessions/store.ts'
import { assignments, assignmentsOf, queuedWorks, works } from '../../src/team/work/store.ts'
import { Outages } from './outages.ts'
import { Queues, SENDS_BACK } from './queues.ts'
import { Starts } from './starts.ts'
import { Verdicts } from './verdicts.ts'

/** After Stop or a start-up, only one of these may set a group going. */
const MAY_START =
  /^(group\.(send|resume|continue|update|setMode)|dispatch\.(continue|confirm|retry|sendNow)|work\.|assignment\.)/
const LOCKS = ['requirements', 'check', 'ownerId', 'reviewerId']

export class Checker {
  acknowledged = new Set()
  seenByModel = new Set()
  /** Groups in which nothing may start, and how often each was given a reason to. */
  quiet = new Set()
  urges = new Map()
  repliesSinceResume = new Map()
  /** Runs that were under way at a Resume, and so belong to the allowance before it. */
  paidEarlier = new Set()
  /** How many of those had their reply back, because their context was full. */
  givenBack = 0
  tokens = new Map()
  checks = new Map()
  approved = new Set()
  merged = new Set()
  /** By assignment or work: what the human is known to have set. */
  humanSet = new Map()
  mayBeAccepted = new Set()
  completed = new Set()
  hasLostMembers = false
  starts = new Starts(this)
  queues = new Queues(this)
  verdicts = new Verdicts(this)
  run

  constructor(run) {
    this.run = run
    this.outages = new Outages(this)
  }

  require = (holds, rule, detail = '') => {
    if (!holds) this.run.fail(rule, detail)
  }

  /** Called as the human asks. The result is called if the answer is yes. */
  onAction(groupId, action, input, isOwnWords) {
    const { assignmentId, workId, move, ...fields } = input
    const switches = [
      ...this.starts.onAction(groupId, action, input, isOwnWords),
      ...this.queues.onAction(action, input),
    ]
    if (MAY_START.test(action)) {
      this.quiet.delete(groupId)
      this.urges.set(groupId, this.run.unique())
    }
    // A queue that waited for its captain goes on.
    if (input.enabled)
      for (const id of this.run.groupIds) if (queuedWorks(this.run.team, id).length > 0) this.quiet.delete(id)
    if (
      action === 'group.resume' ||
      action === 'group.continue' ||
      action === 'work.resume' ||
      SENDS_BACK.includes(action)
    ) {
      for (const { id, state } of openDispatches(this.run.team, groupId))
        if (state !== 'queued') this.paidEarlier.add(id)
      this.repliesSinceResume.set(groupId, new Map())
    }
    if (action === 'dispatch.retry') this.outages.onTryNow()
    this.hasLostMembers ||=
      input.enabled === false || (action === 'group.update' && !this.run.healing && 'memberIds' in input)
    if (move === 'accept') this.mayBeAccepted.add(assignmentId)

    // While an answer is outstanding, the value may be the old one or the new.
    const urge = this.urges.get(groupId)
    const key = assignmentId ?? workId
    const known = this.humanSet.get(key) ?? this.humanSet.set(key, {}).get(key)
    const wanted =
      move === 'hold'
        ? { held: true }
        : action === 'assignment.update' || (workId && 'needsAcceptance' in fields)
          ? fields
          : {}
    if (action === 'work.useCurrentSettings') delete known.needsAcceptance
    for (const field of move === 'hand-back'
      ? LOCKS
      : move === 'release' || move === 'accept'
        ? ['held']
        : Object.keys(wanted))
      delete known[field]
    return () => {
      for (const acknowledge of switches) acknowledge()
      if (this.urges.get(groupId) !== urge) return
      if (this.run.outstanding === 0) Object.assign(known, wanted)
      if (action !== 'group.stop') return
      this.quiet.add(groupId)
      this.require(
        !this.running().some(
          ({ record, session }) =>
            record.groupId === groupId && !record.chatId && !session.turn.inputs[0].typed && !record.parentId,
        ),
        'quiet',
        'a run outlived Stop',
      )
    }
  }

  onStartUp() {
    const attended = this.run.groupIds.filter((groupId) => !this.run.settingsOf(groupId).unattended)
    for (const groupId of attended) this.quiet.add(groupId)
    this.starts.onStartUp(attended)
    // A crash can fall between a commit and the news of it.
    this.queues.look()
    this.outages.onStartUp()
  }

  running() {
    const admitted = [...this.run.host.sessions.values()].filter(({ turn }) => turn?.admitted)
    return admitted.map((session) => ({ session, record: sessions.get(this.run.team, session.id) }))
  }

  onModelCall(session) {
    const { team, config } = this.run
    this.outages.onRequest(session)
    const running = this.running()
    const { record } = running.find((each) => each.session === session)
    const others = running.filter((each) => each.session !== session)
    const isInWorktree = ({ profile }) => overlaps(profile.cwd, join(config.dataRoot, 'worktrees'))
    const takesAgent = (each) => !['captain', 'control', 'helper'].includes(each.kind) && !isInWorktree(each)
    this.require(
      !takesAgent(record) ||
        !others.some((other) => takesAgent(other.record) && other.record.agentId === record.agentId),
      'one run per agent',
      session.id,
    )

    const group = record.chatId ? undefined : groups.find(team, record.groupId)
    if (!group) return
    const { tokenBudget, concurrency, replyAllowance } = group.settings
    this.require(tokenBudget === 0 || (this.tokens.get(group.id) ?? 0) < tokenBudget, 'budget')
    this.queues.requireBudget(this.payerOf(session))
    const dispatch = this.run.dispatchOf(session)
    if (!dispatch) return

    this.require(!this.quiet.has(group.id), 'quiet', `${dispatch.id} called a model`)
    this.queues.onModelCall(session, dispatch, isInWorktree(record))
    const { answer } = session.turn
    if (answer && isAvailable(team, group.id, record.agentId))
      this.require(team.db.all('SELECT 1 FROM messages WHERE text = ?', answer).length > 0, 'nothing lost', answer)
    const inSlots = running.filter(
      (each) => each.session.turn.calling && each.record.kind !== 'captain' && this.run.dispatchOf(each.session),
    )
    this.require(
      inSlots.length <= config.maxConcurrentMembers &&
        inSlots.filter((each) => each.record.groupId === group.id).length <= (concurrency ?? Infinity),
      'slots',
    )
    this.queues.requirePlace(dispatch)

    for (const input of session.turn.inputs.filter(({ id, counted }) => id && !counted)) {
      input.counted = true
      this.require(!this.seenByModel.has(input.id), 'delivered once', input.id)
      this.seenByModel.add(input.id)
    }

    const replies =
      this.repliesSinceResume.get(group.id) ?? this.repliesSinceResume.set(group.id, new Map()).get(group.id)
    if (!dispatch.free) {
      const used = (replies.get(dispatch.discussionId) ?? new Set()).add(dispatch.id)
      replies.set(dispatch.discussionId, used)
      // A run that the budget or a restart cut short may have its reply back.
      const isRefunded = (id) => ['blocked', 'interrupted'].includes(dispatches.find(team, id)?.state)
      const paid = [...used].filter((id) => !isRefunded(id) && !this.paidEarlier.has(id))
      const carried = [...this.paidEarlier].filter(isRefunded).length + this.givenBack
      this.require(paid.length <= replyAllowance + carried, 'allowance', dispatch.discussionId)
    }
  }

  /** The provider refused the turn as too long before it did anything, so it may be delivered to a new session. */
  onContextFull(session) {
    for (const { id } of session.turn.inputs) {
      this.seenByModel.delete(id)
      if (this.paidEarlier.delete(id)) this.givenBack++
      for (const replies of this.repliesSinceResume.values()) for (const used of replies.values()) used.delete(id)
    }
  }

  onUsage(session, usage) {
    const { groupId, chatId } = sessions.get(this.run.team, session.id)
    if (!chatId && usage?.input) this.tokens.set(groupId, (this.tokens.get(groupId) ?? 0) + usage.input + usage.output)
    if (usage?.input) this.queues.onUsage(this.payerOf(session), usage)
  }

  /** The run that a session is, or is a helper or delegate of. */
  payerOf(session) {
    return this.run.dispatchOf(this.run.host.sessions.get(session.stored.spec.parentId) ?? session)
  }

  requireSoleWriter(folder, session) {
    const parentId = session?.stored.spec.parentId
    const rivals = this.running().filter(
      ({ session: other }) => other !== session && other.id !== parentId && !other.attachment.refusal('write'),
    )
    this.require(!rivals.some(({ record }) => overlaps(record.profile.cwd, folder)), 'one writer', folder)
  }

  onWrite(session) {
    const { team } = this.run
    const { cwd, permission } = session.stored.spec
    const { kind, groupId } = sessions.get(team, session.id)
    this.requireSoleWriter(cwd, session)
    this.require(permission !== 'read-only' && !['captain', 'helper'].includes(kind), 'read-only', session.id)
    const dispatch = this.run.dispatchOf(session)
    if (!dispatch) return
    for (const check of this.checks.values())
      if (check.groupId === groupId && overlaps(check.cwd, cwd)) check.outdated = true
    const unconfirmed = dispatches.where(
      team,
      "groupId = ? AND unknownCalls <> '[]' AND endedAt <= ?",
      groupId,
      dispatch.startedAt,
    )
    const isItsPast = (earlier) =>
      dispatch.kind === 'assignment'
        ? earlier.assignmentId === dispatch.assignmentId
        : dispatch.kind === 'resume' && earlier.id === dispatch.followsId
    this.require(!unconfirmed.some(isItsPast), 'inspection', dispatch.id)
  }

  onCheckStart(groupId, cwd) {
    this.require(!this.quiet.has(groupId), 'quiet', 'a check ran')
    if (cwd !== null) this.requireSoleWriter(cwd)
  }

  onAnswer(session, { text, calls = [] }) {
    const { turn } = session
    if (calls[0]?.[0] === 'read' && calls === turn.loop?.calls) turn.rounds = (turn.rounds ?? 0) + 1
    this.require((turn.rounds ?? 0) <= 5 * turn.inputs.length, 'no loop', session.id)
    turn.answer = text?.startsWith('answer') ? text : undefined
    const { id, kind, assignmentId, discussionId } = this.run.dispatchOf(session) ?? {}
    if (kind === 'captain')
      this.queues.onOrders(
        id,
        calls.flatMap(([, input]) => input.ops ?? []),
      )
    if (calls.some(([name]) => name === 'cohort_helper')) this.starts.helped.push(discussionId)
    if (kind === 'review' && calls.some(([, input]) => input.ops?.[0].verdict === 'approve'))
      this.approved.add(assignmentId)
  }

  afterStep() {
    const { team } = this.run
    this.outages.afterStep()
    for (const [id, fields] of this.humanSet) {
      const row = Object.keys(fields).length > 0 && (assignments.find(team, id) ?? works.find(team, id))
      if (row)
        for (const [field, value] of Object.entries(fields))
          this.require(row[field] === value, 'human outranks', `${field} of ${id}`)
    }
    // A work that was sent back has to earn its end again.
    for (const id of this.completed) if (works.get(team, id).status !== 'completed') this.completed.delete(id)
    for (const work of works.where(team, "status = 'completed'")) {
      if (!this.completed.has(work.id)) this.onCompleted(work)
      this.completed.add(work.id)
    }
  }

  onCompleted({ id, needsAcceptance, acceptedAt, repository }) {
    this.require(!needsAcceptance || acceptedAt !== null, 'human outranks', `${id} completed unaccepted`)
    this.verdicts.onCompleted(id)
    const planned = assignmentsOf(this.run.team, id).filter(({ state }) => state !== 'draft' && state !== 'dropped')
    for (const assignment of planned) {
      const { state, check, reviewerId } = assignment
      this.require(state === 'done', 'evidence', `${assignment.id} is ${state}`)
      this.require(
        !repository || [...this.merged].some((path) => path.endsWith(`/${assignment.id}`)),
        'evidence',
        `${assignment.id} is not merged`,
      )
      // The human's acceptance stands in for any evidence.
      if (this.mayBeAccepted.has(assignment.id)) continue
      this.starts.requireFresh(assignment, planned)
      if (acceptedAt !== null) continue
      const passed = this.checks.get(check)
      this.require(
        check === null || (passed && (repository || !passed.outdated)),
        'evidence',
        `the check of ${assignment.id}`,
      )
      this.require(
        reviewerId === null || this.approved.has(assignment.id),
        'evidence',
        `the review of ${assignment.id}`,
      )
    }
  }

  /** Nothing is under way in the host. */
  async atRest() {
    const { team, groupIds, host } = this.run
    const waiting = await this.run.waitingRuns()
    for (const { id, groupId, wait } of waiting) {
      const isTrue =
        wait.for === 'paused'
          ? this.starts.mayBeHeld('paused', dispatches.get(team, id))
          : (wait.nextTryAt ?? Infinity) > this.run.clock.now()
      this.require(isTrue, 'visible reason', `${id} of ${groupId} waits for ${JSON.stringify(wait)}`)
    }
    const isHeldUp = host.prompts.size > 0 || waiting.length > 0 || this.run.hasSilentCall()
    for (const groupId of isHeldUp ? [] : groupIds) {
      const status = await this.run.look(groupId)
      const { dispatches: shown, needs } = status
      for (const dispatch of shown.filter(({ endedAt }) => endedAt === null)) {
        const reason = dispatch.wait?.for
        this.require(
          this.starts.mayBeHeld(reason, dispatch) && needs.some(({ kind }) => kind === reason),
          'visible reason',
          `${dispatch.id} is ${dispatch.state}, and said to wait for ${reason}`,
        )
      }
      this.queues.atRest(groupId, status)
    }
    const texts = team.db.all("SELECT text FROM messages WHERE author ->> 'kind' <> 'system'").map(({ text }) => text)
    this.require(
      new Set(texts).size === texts.length,
      'posted once',
      texts.find((text, index) => texts.indexOf(text) !== index),
    )
    this.require(!texts.some((text) => text.includes('DSML')), 'no markup')
    this.require(!texts.includes('blind'), 'evidence', 'a result beside a failed call')
    for (const text of this.acknowledged) this.require(texts.includes(text), 'nothing lost', text)
  }
}
