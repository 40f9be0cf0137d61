// Providers that fail, and the turns that wait for them. A turn waits in its session with its request unsent, so it goes on
// from exactly where it was. One at a time is let through, as the probe for all.
import { describeFault, needsHuman, type Fault } from '../../contract/faults.ts'
import type { Wait } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { Table } from '../../store/table.ts'
import { endTurn } from './cancel.ts'
import { isPaused } from './holds.ts'
import { dispatches, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'
import type { Turn } from './turn.ts'

const HOUR_MS = 3_600_000
const FIRST_DELAY_MS = 2000
const DELAY_MS_MAX = 300_000
const PATIENCE_HOURS = 12
/** Longer than any probe can take. An outage that nobody has probed for this long may have ended unseen. */
const FORGOTTEN_AFTER_MS = 2 * HOUR_MS

/** Failures in a row. */
interface Setback {
  fault: Fault
  since: number
  failures: number
  nextTryAt: number
}

interface Waiter {
  provider: string
  /** Whether it has a model left to try, and so needn't wait. */
  hasWayRound(): boolean
  release(): void
}

/** By provider. Stored, so that a restart neither hurries the next try nor starts the hours anew. */
const outages = new Table<Setback & { id: string }>({ name: 'outages', noun: 'outage', json: ['fault'] })

/** A restart is how a key in the environment is changed, so what was known of keys and balances no longer holds. */
export function forgetMendableOutages(team: Team): void {
  for (const { id, fault } of outages.where(team, 'true')) if (needsHuman(fault)) outages.remove(team, 'id = ?', id)
}

/** The turn that Cohort dispatched, which `turn` is or works for. */
export function runOf(turn: Turn): Turn {
  return turn.caller ? runOf(turn.caller) : turn
}

/** A work's runs wait, and so does a captain that has yet to open one. Elsewhere somebody is there to press Retry. */
export function ridesOutFaults(team: Team, turn: Turn): boolean {
  const dispatch = dispatchOf(team, turn)
  return dispatch !== undefined && (dispatch.workId !== null || dispatch.kind === 'captain')
}

export class Outages {
  private readonly team: Team
  /** A probe that fails goes to the back, so a request that can never succeed doesn't stand in for the others. */
  private readonly waiters = new Map<Turn, Waiter>()
  private readonly probes = new Map<string, Turn>()
  /** Each turn's own, which go on growing when the provider fails it alone. */
  private readonly setbacks = new WeakMap<Turn, Setback>()
  private cancelTimer: (() => void) | undefined

  constructor(team: Team) {
    this.team = team
    team.db.onCommit(() => this.wake())
  }

  /** Nothing, once a try is due: whoever asks may as well be the one to find out. */
  faultAt(provider: string): Fault | undefined {
    const outage = outages.find(this.team, provider)
    return outage && (this.probes.has(provider) || outage.nextTryAt > this.team.clock.now()) ? outage.fault : undefined
  }

  /** Sets the time of the next try, or ends the runs that wait if that is too late. */
  noteFailure(turn: Turn, fault: Fault, retryAfterMs: number): void {
    const { team } = this
    const { provider } = fault
    const now = team.clock.now()
    const stored = outages.find(team, provider)
    const known = stored && now < stored.nextTryAt + FORGOTTEN_AFTER_MS ? stored : undefined
    // Requests that were under way together are one failure.
    const shared =
      known && this.probes.get(provider) !== turn
        ? { ...known, nextTryAt: Math.max(known.nextTryAt, now + retryAfterMs) }
        : afterFailure(known, fault, now, retryAfterMs)
    const own = afterFailure(this.setbacks.get(turn), fault, now, retryAfterMs)
    this.setbacks.set(turn, own)
    this.endProbe(turn)
    if (!isHopeless(shared)) {
      outages.save(team, { ...shared, id: provider })
      if (isHopeless(own)) giveUp(team, turn, fault)
      return
    }
    outages.remove(team, 'id = ?', provider)
    giveUp(team, turn, fault)
    for (const [other, waiter] of this.waiters) if (waiter.provider === provider) giveUp(team, other, fault)
  }

  /** Called as a request leaves. The result is called if it is answered, which says nothing of a failure since. */
  noteRequest(turn: Turn, provider: string): () => void {
    const { team } = this
    const known = outages.find(team, provider)
    return () => {
      this.setbacks.delete(turn)
      this.endProbe(turn)
      if (known) outages.remove(team, 'id = ? AND since = ? AND failures = ?', provider, known.since, known.failures)
      const dispatch = dispatchOf(team, turn)
      if (dispatch?.fault) dispatches.update(team, dispatch.id, { fault: null })
    }
  }

  /** Whether the turn may send a request now. If that makes it the probe, it stays so through DSH's own retries. */
  admit(turn: Turn, { provider, hasWayRound }: Omit<Waiter, 'release'>): boolean {
    if (!this.setbackOf(turn, provider)) return true
    if (isHeld(this.team, turn)) return false
    if (this.probes.get(provider) === turn || hasWayRound()) return true
    if ((this.nextTryAt(turn, provider) ?? Infinity) > this.team.clock.now()) return false
    if (!outages.find(this.team, provider)) return true
    this.probes.set(provider, turn)
    turn.over.addEventListener('abort', () => this.endProbe(turn), { once: true })
    return true
  }

  /** Resolves once the turn is admitted. */
  wait(turn: Turn, wanted: Omit<Waiter, 'release'>, signal: AbortSignal): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const abort = (): void => reject(signal.reason)
    signal.throwIfAborted()
    signal.addEventListener('abort', abort)
    this.waiters.set(turn, { ...wanted, release: resolve })
    this.wake()
    return promise.finally(() => {
      signal.removeEventListener('abort', abort)
      this.waiters.delete(turn)
      this.team.announceActivity()
    })
  }

  waitOf(dispatchId: string): Wait | null {
    const [turn, waiter] = this.waiterOf(dispatchId) ?? []
    if (!turn || !waiter) return null
    if (isHeld(this.team, turn)) return { for: 'paused' }
    const fault = this.setbackOf(turn, waiter.provider)?.fault
    return fault ? { for: 'provider', fault, nextTryAt: this.nextTryAt(turn, waiter.provider) } : null
  }

  /** The human thinks that it is mended. */
  tryNow(dispatchId: string): void {
    const [turn, waiter] = this.waiterOf(dispatchId) ?? []
    if (!turn || !waiter) return
    const nextTryAt = this.team.clock.now()
    if (outages.find(this.team, waiter.provider)) outages.update(this.team, waiter.provider, { nextTryAt })
    for (const [other, { provider }] of this.waiters)
      if (provider === waiter.provider) Object.assign(this.setbacks.get(other) ?? {}, { nextTryAt })
    this.wake()
  }

  setbackOf(turn: Turn, provider: string): Setback | undefined {
    return outages.find(this.team, provider) ?? this.setbacks.get(turn)
  }

  private waiterOf(dispatchId: string): [Turn, Waiter] | undefined {
    return this.waiters.entries().find(([turn]) => runOf(turn).dispatchId === dispatchId)
  }

  /** Null while a probe is out. */
  private nextTryAt(turn: Turn, provider: string): number | null {
    if (this.probes.has(provider)) return null
    return Math.max(outages.find(this.team, provider)?.nextTryAt ?? 0, this.setbacks.get(turn)?.nextTryAt ?? 0)
  }

  private endProbe(turn: Turn): void {
    for (const [provider, probe] of this.probes) if (probe === turn) this.probes.delete(provider)
    this.wake()
    if (this.waiters.size > 0) this.team.announceActivity()
  }

  private wake(): void {
    if (this.waiters.size > 0) this.team.background(Promise.resolve().then(() => this.review()))
  }

  private review(): void {
    const { team } = this
    this.cancelTimer?.()
    if (team.closing.aborted) return
    let soonest = Infinity
    for (const [turn, waiter] of this.waiters) {
      if (runOf(turn).forcedOutcome || isHeld(team, turn)) continue
      if (this.admit(turn, waiter)) {
        this.waiters.delete(turn)
        waiter.release()
      } else soonest = Math.min(soonest, this.nextTryAt(turn, waiter.provider) ?? Infinity)
    }
    if (soonest < Infinity) this.cancelTimer = team.clock.after(soonest - team.clock.now(), () => this.wake())
  }
}

export function dispatchOf(team: Team, turn: Turn): DispatchRow | undefined {
  return dispatches.find(team, runOf(turn).dispatchId)
}

function isHeld(team: Team, turn: Turn): boolean {
  const dispatch = dispatchOf(team, turn)
  return dispatch !== undefined && !dispatch.free && isPaused(team, dispatch)
}

/** 2, 6, 18, 54 and 162 seconds, and then five minutes. The hours that the human takes to mend a fault don't count. */
function afterFailure(earlier: Setback | undefined, fault: Fault, now: number, retryAfterMs: number): Setback {
  const failures = earlier?.failures ?? 0
  const delayMs = needsHuman(fault) ? DELAY_MS_MAX : Math.min(FIRST_DELAY_MS * 3 ** failures, DELAY_MS_MAX)
  const since = earlier && !needsHuman(fault) ? earlier.since : now
  return { fault, since, failures: failures + 1, nextTryAt: now + Math.max(delayMs, retryAfterMs) }
}

function isHopeless({ since, nextTryAt }: Setback): boolean {
  return nextTryAt > since + PATIENCE_HOURS * HOUR_MS
}

function giveUp(team: Team, turn: Turn, fault: Fault): void {
  const { en, zh } = describeFault(fault)
  const reason = say(
    `${en} Cohort waits no longer than ${PATIENCE_HOURS} hours. Retry when it is back, or give the agent another model.`,
    `${zh}Cohort 最多等待 ${PATIENCE_HOURS} 小时。请在其恢复后重试，或为 Agent 换用其他模型。`,
  )
  endTurn(team, runOf(turn), { state: 'failed', reason, fault, sequel: 'park' })
}
