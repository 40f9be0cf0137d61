// A provider that fails for hours, and what must hold meanwhile, by the checker's own account of its answers.
import { dispatches, openDispatches } from '../../src/team/dispatch/store.ts'
import { HOUR_MS, MINUTE_MS, retried } from '../support/outage.ts'

const PROVIDER = 'deepseek-official'
const FAULTS = [
  { error: [503, 'Overloaded'], mayBeRetried: true },
  { error: [429, 'Slow down'], retryAfter: 900 },
  { error: [401, 'Bad key'] },
  { finish: 'cut', mayBeRetried: true },
  { isSilent: true, error: [408, 'Timed out'] },
]

export class Outages {
  current = null
  /** The latest failure that a work has met, until a request is answered. A crash in its own step may lose it. */
  known = null
  unconfirmed = null
  hasRefusedKey = false
  checker

  constructor(checker) {
    this.checker = checker
    this.began = checker.run.clock.now()
  }

  begin() {
    const { random, clock, trace } = this.checker.run
    const until = clock.now() + random.pick([MINUTE_MS, HOUR_MS, 3 * HOUR_MS, 20 * HOUR_MS])
    this.current = { until, fault: random.pick(FAULTS), isEverywhere: random.chance(0.3) }
    trace?.('an outage begins', JSON.stringify(this.current))
  }

  faultFor({ provider }) {
    const { healing, clock, random } = this.checker.run
    const { until, fault, isEverywhere } = this.current ?? {}
    if (healing || !fault || clock.now() >= until || (provider !== PROVIDER && !isEverywhere)) return null
    return fault.mayBeRetried && random.chance(0.3) ? retried(fault) : fault
  }

  /** After twelve hours Cohort may give up, and forget. */
  get isLate() {
    return this.checker.run.clock.now() - this.began > 11 * HOUR_MS
  }

  /** The session's dispatch, if it is one that waits out faults. */
  patientRunOf(session) {
    const dispatch = this.checker.run.dispatchOf(session)
    return dispatch && (dispatch.workId !== null || dispatch.kind === 'captain') ? dispatch : null
  }

  onRequest(session) {
    const { run, require, starts, queues } = this.checker
    const { turn } = session
    const dispatch = this.patientRunOf(session)
    turn.probes = null
    if (!dispatch || this.isLate) return
    const isPaused = starts.paused.isOn(dispatch.groupId) || queues.paused.isOn(dispatch.workId)
    require(!isPaused || !turn.failedAt?.includes(turn.model.provider), 'pause', 'over a wait')
    if (!this.known || turn.model.provider !== PROVIDER) return
    require(run.clock.now() >= this.known.notBefore, 'retry-after', dispatch.id)
    const isProbing = ({ turn: other }) => other?.calling && other.probes === this.known
    require(![...run.host.sessions.values()].some(isProbing), 'one probe', dispatch.id)
    turn.probes = this.known
    this.maybePause(dispatch)
  }

  /** A rare moment that is worth going out of the way for: a probe is out, and another work waits for it. */
  maybePause({ groupId, workId }) {
    const { run } = this.checker
    const isWaitedFor = openDispatches(run.team).some((other) => other.fault && other.workId !== workId)
    if (run.healing || !isWaitedFor || !run.random.chance(0.5)) return
    run.pending.push(() => run.act(groupId, workId ? 'work.pause' : 'group.pause', workId ? { workId } : { groupId }))
  }

  onAnswer(session, { provider }, { error, finish, retryAfter = 0, isRetried }) {
    if (isRetried) return
    const { turn } = session
    const hasFailed = error ? error[0] !== 400 : finish === 'cut'
    turn.failedAt = hasFailed ? [...(turn.failedAt ?? []), provider] : []
    if (provider !== PROVIDER) return
    if (error?.[0] === 401) this.hasRefusedKey = true
    if (!error && !hasFailed) this.known = this.unconfirmed = null
    const dispatch = this.patientRunOf(session)
    if (hasFailed && dispatch)
      this.unconfirmed = { dispatchId: dispatch.id, notBefore: this.checker.run.clock.now() + retryAfter * 1000 }
  }

  /** With nothing under way in the host, no run may be said to wait for another's probe. */
  requireProbesOut() {
    const { run, require } = this.checker
    if (run.pending.length > 0 || run.hasSilentCall()) return
    for (const { id, fault } of openDispatches(run.team))
      require(!fault || run.team.outages.waitOf(id)?.nextTryAt !== null, 'probe is out', id)
  }

  onTryNow() {
    if (this.known) this.known.notBefore = 0
  }

  onStartUp() {
    this.unconfirmed = null
    // A restart may bring a new key, so every run may try at once.
    if (this.hasRefusedKey) this.known = null
    this.hasRefusedKey = false
  }

  afterStep() {
    const { unconfirmed, checker } = this
    if (this.current) this.requireProbesOut()
    if (!unconfirmed) return
    const { state } = dispatches.get(checker.run.team, unconfirmed.dispatchId)
    checker.require(state !== 'failed' || this.isLate, 'rides out', unconfirmed.dispatchId)
    this.known = unconfirmed
    this.unconfirmed = null
  }
}
