// A provider that fails for hours, and what must hold meanwhile, by the checker's own account of its answers.
import { agentOf } from '../../src/team/agents/store.ts'
import { dispatches } from '../../src/team/dispatch/store.ts'
import { HOUR_MS, MINUTE_MS } from '../support/outage.ts'

const PROVIDER = 'deepseek-official'
const FAULTS = [
  { error: [503, 'Overloaded'] },
  { error: [429, 'Slow down'], retryAfter: 900 },
  { error: [401, 'Bad key'] },
  { finish: 'cut' },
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
    this.current = { until, fault: random.pick(FAULTS) }
    trace?.('an outage begins', JSON.stringify(this.current))
  }

  faultFor({ provider }) {
    const { healing, clock } = this.checker.run
    return !healing && provider === PROVIDER && clock.now() < this.current?.until ? this.current.fault : null
  }

  /** After twelve hours Cohort may give up, and forget. */
  get isLate() {
    return this.checker.run.clock.now() - this.began > 11 * HOUR_MS
  }

  /** The session's dispatch, if it has no other way than to wait. */
  patientRunOf(session) {
    const { run } = this.checker
    const dispatch = run.dispatchOf(session)
    const isOfWork = dispatch && (dispatch.workId !== null || dispatch.kind === 'captain')
    return isOfWork && !agentOf(run.team, dispatch.agentId).fallbackModel ? dispatch : null
  }

  onRequest(session) {
    const { run, require, starts } = this.checker
    const dispatch = this.patientRunOf(session)
    session.turn.probes = null
    if (!dispatch || this.isLate) return
    require(!session.turn.hasFailed || dispatch.free || !starts.paused.isOn(dispatch.groupId), 'pause', 'over a wait')
    if (!this.known) return
    require(run.clock.now() >= this.known.notBefore, 'retry-after', dispatch.id)
    const isProbing = ({ turn }) => turn?.calling && turn.probes === this.known
    require(![...run.host.sessions.values()].some(isProbing), 'one probe', dispatch.id)
    session.turn.probes = this.known
  }

  onAnswer(session, { provider }, { error, finish, retryAfter = 0 }) {
    const { turn } = session
    turn.hasFailed = error ? error[0] !== 400 : finish === 'cut'
    if (provider !== PROVIDER) return
    if (error?.[0] === 401) this.hasRefusedKey = true
    if (!error && !turn.hasFailed) this.known = this.unconfirmed = null
    const dispatch = this.patientRunOf(session)
    if (turn.hasFailed && dispatch)
      this.unconfirmed = { dispatchId: dispatch.id, notBefore: this.checker.run.clock.now() + retryAfter * 1000 }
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
    if (!unconfirmed) return
    const { state } = dispatches.get(checker.run.team, unconfirmed.dispatchId)
    checker.require(state !== 'failed' || this.isLate, 'rides out', unconfirmed.dispatchId)
    this.known = unconfirmed
    this.unconfirmed = null
  }
}
