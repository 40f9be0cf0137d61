// The rules of a group's queue, and of works that run side by side. They use nothing of the product's own reasoning.
import { Switches } from './starts.ts'

/** Each gives the work a new allowance and budget. */
export const SENDS_BACK = ['work.requestChanges', 'work.reopen']

export class Queues {
  /** Works that the human has paused by themselves. */
  paused = new Switches()
  stopped = new Set()
  statuses = new Map()
  /** By work: what it has used since the human last let it go on. */
  tokens = new Map()
  /** By session: the work, and with worktrees the assignment, that it serves. */
  served = new Map()
  /** By turn of a captain: the answers that its model has sent. */
  answers = new Map()
  /** What the run has been through, for a test to see that runs get there. */
  reached = new Set()
  checker

  constructor(checker) {
    this.checker = checker
  }

  rows(table, clause, ...parameters) {
    return this.checker.starts.rows(table, clause, ...parameters)
  }

  /** Called as the human asks. Each of the results is called if the answer is yes. */
  onAction(action, { workId }) {
    const refill = () => this.tokens.clear()
    if (SENDS_BACK.includes(action)) {
      this.stopped.delete(workId)
      refill()
      return [refill]
    }
    if (action === 'work.pause') return [this.paused.ask(workId, true)]
    if (action === 'work.stop') return [() => this.onStopped(workId)]
    if (action !== 'work.resume' && action !== 'group.continue') return []
    refill()
    return workId ? [refill, this.paused.ask(workId, false)] : [refill]
  }

  onStopped(workId) {
    const { run, require } = this.checker
    if (this.statuses.get(workId) === 'completed') return
    this.stopped.add(workId)
    const isLeft = this.checker.running().some(({ session }) => run.dispatchOf(session)?.workId === workId)
    require(!isLeft, 'one stop', `a run of ${workId} outlived its Stop`)
  }

  onCommit({ changes }) {
    if (changes.some(({ topic }) => topic === 'work')) this.look()
  }

  look() {
    const all = this.checker.run.team.db.all('SELECT id, groupId, status, "after", repository FROM works')
    for (const work of all) {
      const before = this.statuses.get(work.id) ?? 'queued'
      this.statuses.set(work.id, work.status)
      if (before === 'queued' && work.status === 'open') this.onStart(work, all)
      else if (before !== work.status && hasEnded(work)) this.paused.ask(work.id, false)()
    }
  }

  onStart({ id, groupId, after }, all) {
    const { run, require } = this.checker
    const open = all.filter((other) => other.groupId === groupId && other.id !== id && isOpen(other))
    const inTheWay = open.filter((other) => other.repository === null || this.isSurelyMoving(other))
    require(inTheWay.length < run.settingsOf(groupId).parallelWorks, 'works at once', id)
    require(after === null || all.find((other) => other.id === after).status === 'completed', 'work order', id)
    require(!this.paused.isOn(id), 'pause', id)
    if (after !== null) this.reached.add('successor')
    if (open.length > 0) this.reached.add(inTheWay.length > 0 ? 'parallel' : 'parked')
  }

  /** One of its runs is under way and asks nothing, or it has only just started. */
  isSurelyMoving({ id }) {
    const { host, crashes } = this.checker.run
    if (this.paused.mayBeOn(id) || host.prompts.size > 0 || crashes > 0) return false
    const own = this.rows('dispatches', 'workId = ?', id)
    const isNew = own.length === 1 && own[0].state === 'queued'
    return isNew || own.some(({ state, fault }) => state === 'running' && fault === null)
  }

  onModelCall(session, { id, workId, assignmentId }, isInWorktree) {
    if (workId === null) return
    const { require } = this.checker
    require(this.statuses.get(workId) !== 'queued', 'no call in the queue', id)
    require(!this.stopped.has(workId), 'one stop', id)
    const place = isInWorktree ? assignmentId : workId
    require((this.served.get(session.id) ?? place) === place, 'own session', session.id)
    this.served.set(session.id, place)
  }

  /** Called as a step starts or calls a model. However its work came to be open, fewer others than the limit are under way. */
  requirePlace({ id, groupId, workId, kind, free }) {
    if (workId === null || kind === 'captain' || free) return
    const { run, require } = this.checker
    const calling = this.checker
      .running()
      .flatMap(({ session }) => (session.turn.calling && run.dispatchOf(session)?.id) || [])
    const others = this.rows(
      'dispatches',
      "endedAt IS NULL AND groupId = ? AND workId <> ? AND state <> 'queued'",
      groupId,
      workId,
    )
      .filter((other) => other.kind !== 'captain' && !other.free)
      // A run that has begun and calls no model may be waiting for the human.
      .filter((other) => other.sessionId === null || other.state === 'delivered' || calling.includes(other.id))
    require(new Set(others.map((other) => other.workId)).size < run.settingsOf(groupId).parallelWorks, 'own place', id)
  }

  requireBudget({ id, groupId, workId, free } = {}) {
    if (!workId) return
    const { run, require } = this.checker
    const { workBudget } = run.settingsOf(groupId)
    require(free || workBudget === 0 || (this.tokens.get(workId) ?? 0) < workBudget, 'work budget', id)
  }

  onOrders(dispatchId, ops) {
    const answers = ops.filter(({ op, as }) => op === 'answer' || as === 'question').length
    this.answers.set(dispatchId, (this.answers.get(dispatchId) ?? 0) + answers)
  }

  /** A turn answers as many messages as it has given answers, or one with its text. */
  requireEachAnswered(groupId) {
    const byTurn = Map.groupBy(
      this.rows('requests', "groupId = ? AND state = 'answered'", groupId),
      (row) => row.dispatchId,
    )
    for (const [id, { length }] of byTurn)
      this.checker.require(length <= (this.answers.get(id) || 1), 'each message', id)
  }

  onUsage(dispatch, { input, output }) {
    if (dispatch?.workId) this.tokens.set(dispatch.workId, (this.tokens.get(dispatch.workId) ?? 0) + input + output)
  }

  /** At rest every open work is parked, so only a shared folder, or what holds the whole group, keeps the next from starting. */
  atRest(groupId, { works, needs }) {
    const { run, require } = this.checker
    this.requireEachAnswered(groupId)
    const isFolderTaken = !run.settingsOf(groupId).worktrees && works.some(({ wait }) => wait === null)
    const isHeld = needs.some(
      ({ kind, workId }) => !workId && ['paused', 'budget', 'interrupted', 'queue'].includes(kind),
    )
    for (const { id, after, state, wait } of works) {
      require(state === 'queued' || needs.some(({ workId }) => (workId ?? id) === id), 'visible reason', id)
      if (wait === null || isFolderTaken || isHeld || this.paused.mayBeOn(id)) continue
      require((after !== null && this.statuses.get(after) !== 'completed') || state === 'waiting', 'queue moves', id)
    }
  }
}

const hasEnded = ({ status }) => status === 'completed' || status === 'stopped'
const isOpen = (work) => work.status !== 'queued' && !hasEnded(work)
