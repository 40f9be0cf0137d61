// What may start, and what may be called done. These rules are stated here again, from what the human asked and was
// answered, and use nothing of the product's own reasoning.
import { openDispatches } from '../../src/team/dispatch/store.ts'

/** Jobs that the human's own click or a finished work causes, and that no pause holds. */
const UNHELD_JOBS = ['apply', 'rebase', 'discard', 'revert', 'cleanup']

/** Something that the human switches. While an answer is outstanding, it may be either way. */
export class Switches {
  asks = new Map()
  known = new Map()

  ask(key, value) {
    const ask = {}
    this.asks.set(key, ask)
    if (this.known.get(key) !== value) this.known.set(key, 'either')
    return () => this.asks.get(key) === ask && this.known.set(key, value)
  }

  isOn = (key) => this.known.get(key) === true
  mayBeOn = (key) => (this.known.get(key) ?? false) !== false
}

export class Starts {
  paused = new Switches()
  held = new Switches()
  /** Assignments whose result the human has taken the ground from, and that have not started since. */
  rejected = new Switches()
  /** Groups that have been through a start-up, and have not been resumed or stopped since. */
  restarted = new Switches()
  /** The requirements and checks that the human has had before them when approving. */
  seenTerms = new Set()
  /** By group: the human's own messages that no free turn has been spent on. */
  ownWords = new Map()
  /** By assignment: its latest run. */
  latestRuns = new Map()
  started = new Map()
  /** The discussion of each call for a helper, which uses a reply too. */
  helped = []
  checker

  constructor(checker) {
    this.checker = checker
  }

  rows(table, clause, ...parameters) {
    return this.checker.run.team.db.all(`SELECT * FROM ${table} WHERE ${clause}`, ...parameters)
  }

  /** Called as the human asks. Each of the results is called if the answer is yes. */
  onAction(groupId, action, { workId, assignmentId, dispatchId, move, requirements, check }, isOwnWords) {
    const see = (rows) => rows.forEach((row) => this.seenTerms.add(row.requirements).add(row.check))
    if (action === 'work.approvePlan') see(this.rows('assignments', 'workId = ?', workId))
    if (move === 'send-back' || move === 'accept') see(this.rows('assignments', 'id = ?', assignmentId))
    see([{ requirements, check }])
    if (isOwnWords && (action === 'group.send' || action === 'work.answer'))
      this.ownWords.set(groupId, (this.ownWords.get(groupId) ?? 0) + 1)

    if (action === 'group.pause') return [this.paused.ask(groupId, true)]
    if (action === 'group.resume' || action === 'group.stop')
      return [this.paused.ask(groupId, false), this.restarted.ask(groupId, false)]
    if (move === 'hold' || move === 'release') return [this.held.ask(assignmentId, move === 'hold')]
    if (move === 'accept') return [this.held.ask(assignmentId, false), this.rejected.ask(assignmentId, false)]
    if (move === 'send-back' || requirements) return [this.rejected.ask(assignmentId, true)]
    // The human can't know whether this undoes or redoes.
    if (action === 'dispatch.undo')
      this.rejected.ask(this.rows('dispatches', 'id = ?', dispatchId)[0]?.assignmentId, false)
    return []
  }

  onStartUp(groupIds) {
    for (const groupId of groupIds) this.restarted.ask(groupId, true)()
  }

  onCommit() {
    for (const dispatch of openDispatches(this.checker.run.team).filter(({ startedAt }) => startedAt !== null)) {
      const earlier = this.started.get(dispatch.id)
      if (earlier?.startedAt === dispatch.startedAt) continue
      this.started.set(dispatch.id, dispatch)
      this.onStart(dispatch, earlier)
      this.checker.queues.requirePlace(dispatch)
      if (dispatch.kind === 'message') this.requireItsTurn(dispatch)
    }
  }

  /** A member that was asked in turn starts once, and only when all that came before has finished or been taken up. */
  requireItsTurn({ id, agentId, discussionId, sourceMessageId }) {
    if (!this.rows('messages', 'id = ?', sourceMessageId)[0].text.includes('in turn:')) return
    const others = this.rows('dispatches', 'discussionId = ? AND id <> ?', discussionId, id)
    const isDone = (run) =>
      (run.state === 'completed' && !run.inspectOnly) || others.some(({ followsId }) => followsId === run.id)
    const isRepeat = others.some((run) => run.kind === 'message' && run.agentId === agentId)
    this.checker.require(others.every(isDone) && !isRepeat, 'in turn', id)
  }

  onStart({ id, groupId, workId: ofWork, kind, free, assignmentId }, earlier) {
    const { require, run } = this.checker
    if (UNHELD_JOBS.includes(kind)) return
    if (!free) require(!this.paused.isOn(groupId) && !this.checker.queues.paused.isOn(ofWork), 'pause', id)
    else if (!earlier?.free) {
      const left = this.ownWords.get(groupId) ?? 0
      require(kind === 'captain' && left > 0, 'free turn', id)
      this.ownWords.set(groupId, left - 1)
    }
    const [assignment] = this.rows('assignments', 'id = ?', assignmentId)
    if (!assignment) return
    const { requirements, check, workId, after } = assignment
    // A check may be the last one, of a result that is done.
    require(kind === 'check' || !this.held.isOn(assignmentId), 'hold', id)
    if (run.settingsOf(groupId).planApproval && (kind === 'assignment' || kind === 'check'))
      require(this.seenTerms.has(kind === 'check' ? check : requirements), 'plan approval', id)
    if (kind !== 'assignment') return

    for (const key of JSON.parse(after)) {
      const [{ id: earlierId }] = this.rows('assignments', 'workId = ? AND key = ?', workId, key)
      const [latest] = this.rows('dispatches', 'id = ?', this.latestRuns.get(earlierId)?.id ?? null)
      const hasResult = latest?.state === 'completed' || this.checker.mayBeAccepted.has(earlierId)
      require(hasResult && !this.rejected.isOn(earlierId), 'order', `${id} started before ${earlierId} was done`)
    }
    this.rejected.ask(assignmentId, false)()
    this.latestRuns.set(assignmentId, { id, requirements, number: run.unique() })
  }

  /** For an assignment of a completed work, which the human has not accepted by itself. */
  requireFresh({ id, requirements, after }, all) {
    const own = this.latestRuns.get(id)
    const earlier = all.filter(({ key }) => after.includes(key)).map((each) => this.latestRuns.get(each.id))
    this.checker.require(
      own?.requirements === requirements &&
        !this.rejected.isOn(id) &&
        earlier.every((latest) => !latest || latest.number < own.number),
      'fresh result',
      id,
    )
  }

  /** Whether the reason that the page gives for a wait can be true. */
  mayBeHeld(hold, { groupId, workId, discussionId }) {
    const { tokenBudget, workBudget, replyAllowance } = this.checker.run.settingsOf(groupId)
    const used = this.rows('dispatches', "discussionId = ? AND state <> 'queued'", discussionId).length
    return {
      paused: this.paused.mayBeOn(groupId) || this.checker.queues.paused.mayBeOn(workId),
      interrupted: this.restarted.mayBeOn(groupId),
      allowance: used + this.helped.filter((id) => id === discussionId).length >= replyAllowance,
      // A crash can fall between Cohort's count of a call and this one.
      budget:
        (workId !== null &&
          workBudget > 0 &&
          this.rows('dispatches', 'discussionId = ?', discussionId).reduce((sum, { tokens }) => sum + tokens, 0) >=
            workBudget) ||
        (tokenBudget > 0 && (this.checker.tokens.get(groupId) >= tokenBudget || this.checker.run.crashes > 0)),
    }[hold]
  }
}
