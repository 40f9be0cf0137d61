// The turns that wait for a provider. A turn waits in its session with its request unsent, so it goes on from exactly
// where it was, with whichever of its models is back first. One at a time is let through to a provider, as the probe for all.
import { describeFault, needsHuman, type Fault } from '../../contract/faults.ts'
import type { ModelRef } from '../../contract/fields.ts'
import type { Wait } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { endTurn } from './cancel.ts'
import { isPaused } from './holds.ts'
import { HOUR_MS, PATIENCE_HOURS, Setbacks, type Setback } from './setbacks.ts'
import { dispatches, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'
import type { Turn } from './turn.ts'

/** A probe of a silent model costs its turn the whole time limit, so one with a sound model leaves it this much longer. */
const SILENT_REST_MS = HOUR_MS

interface Waiter {
  /** Those that it may use, the one that it prefers first. */
  models(): ModelRef[]
  release(): void
}

interface Route {
  model: ModelRef
  setback: Setback | undefined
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
  readonly setbacks: Setbacks
  private readonly team: Team
  /** A probe that fails goes to the back, so a request that can never succeed doesn't stand in for the others. */
  private readonly waiters = new Map<Turn, Waiter>()
  /** By provider. */
  private readonly probes = new Map<string, Turn>()
  /** What the human writes during a pause gets one try. These turns have had it, or began before the pause. */
  private readonly pausable = new WeakSet<Turn>()
  private cancelTimer: (() => void) | undefined

  constructor(team: Team) {
    this.team = team
    this.setbacks = new Setbacks(team)
    team.db.onCommit(() => this.wake())
  }

  noteFailure(turn: Turn, model: ModelRef, fault: Fault, retryAfterMs: number): void {
    this.setbacks.noteFailure(turn, model, fault, retryAfterMs, this.probes.get(model.provider) === turn)
    this.pausable.add(turn)
    this.endProbe(turn)
  }

  /** Called as a request leaves. The result is called if it is answered. */
  noteRequest(turn: Turn, model: ModelRef): () => void {
    const onAnswered = this.setbacks.noteRequest(turn, model)
    return () => {
      this.endProbe(turn)
      onAnswered()
    }
  }

  /** The model that the turn may ask now, if any. Each of DSH's own retries comes here too, and is the probe only if let through. */
  admit(turn: Turn, models: ModelRef[]): ModelRef | undefined {
    const dispatch = dispatchOf(this.team, turn)
    if (dispatch && !isPaused(this.team, dispatch)) this.pausable.add(turn)
    this.endProbe(turn)
    const routes = models.map((model) => ({ model, setback: this.setbacks.of(turn, model) }))
    // A pause lets a run that is under way go on, but none that has waited, and no probe.
    if (this.isHeld(turn)) return dispatch?.fault ? undefined : routes.find(({ setback }) => !setback)?.model
    const chosen = this.choose(routes)
    if (chosen?.setback?.isOutage) {
      this.probes.set(chosen.model.provider, turn)
      turn.over.addEventListener('abort', () => this.endProbe(turn), { once: true })
    }
    return chosen?.model
  }

  /** Resolves once the turn is admitted. */
  wait(turn: Turn, models: Waiter['models'], signal: AbortSignal): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const abort = (): void => reject(signal.reason)
    signal.throwIfAborted()
    signal.addEventListener('abort', abort)
    this.waiters.set(turn, { models, release: resolve })
    this.wake()
    return promise.finally(() => {
      signal.removeEventListener('abort', abort)
      this.waiters.delete(turn)
      this.team.announceActivity()
    })
  }

  waitingTurns(): Turn[] {
    return [...this.waiters.keys()]
  }

  waitOf(dispatchId: string): Wait | null {
    const [turn, waiter] = this.waiterOf(dispatchId) ?? []
    if (!turn || !waiter) return null
    if (this.isHeld(turn)) return { for: 'paused' }
    const [best] = this.setbacksOf(turn, waiter.models())
    return best ? { for: 'provider', fault: best.fault, nextTryAt: this.nextTryAt(best) } : null
  }

  /** The human thinks that it is mended. */
  tryNow(dispatchId: string): void {
    const [, waiter] = this.waiterOf(dispatchId) ?? []
    for (const { provider } of waiter?.models() ?? []) this.setbacks.makeDue(provider, this.waiters.keys())
    this.wake()
  }

  /** First the one that the turn is said to wait for: one that may pass by itself, or else one that the human can mend. */
  setbacksOf(turn: Turn, models: ModelRef[]): Setback[] {
    const rank = ({ fault, isHopeless }: Setback): number => (needsHuman(fault) ? 1 : isHopeless ? 2 : 0)
    const sooner = (a: Setback, b: Setback): number => (needsHuman(a.fault) ? 0 : a.nextTryAt - b.nextTryAt)
    return models
      .flatMap((model) => this.setbacks.of(turn, model) ?? [])
      .toSorted((a, b) => rank(a) - rank(b) || sooner(a, b) || a.id.localeCompare(b.id))
  }

  private choose(routes: Route[]): Route | undefined {
    const now = this.team.clock.now()
    const isDue = ({ setback }: Route, restMs = 0): boolean =>
      !setback || (this.nextTryAt(setback) ?? Infinity) + restMs <= now
    if (routes.some(({ setback }) => !setback))
      return routes.find((route) => isDue(route, route.setback?.fault.kind === 'silent' ? SILENT_REST_MS : 0))
    const lastTry = ({ setback }: Route): number => setback?.failures ?? 0
    return routes.filter((route) => isDue(route)).toSorted((a, b) => lastTry(a) - lastTry(b))[0]
  }

  private isHeld(turn: Turn): boolean {
    const dispatch = dispatchOf(this.team, turn)
    return dispatch !== undefined && isPaused(this.team, dispatch) && (!dispatch.free || this.pausable.has(turn))
  }

  private waiterOf(dispatchId: string): [Turn, Waiter] | undefined {
    return this.waiters.entries().find(([turn]) => runOf(turn).dispatchId === dispatchId)
  }

  /** Null while a probe is out. */
  private nextTryAt({ isOutage, fault, nextTryAt }: Setback): number | null {
    return isOutage && this.probes.has(fault.provider) ? null : nextTryAt
  }

  private endProbe(turn: Turn): void {
    const [provider] = this.probes.entries().find(([, probe]) => probe === turn) ?? []
    if (provider === undefined) return
    this.probes.delete(provider)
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
    // It may be long before one that has to queue for its slot can ask.
    for (const probe of this.probes.values()) if (team.scheduler.waitOf(probe.id)) this.endProbe(probe)
    let soonest = Infinity
    const abandoned: ModelRef[] = []
    for (const [turn, waiter] of this.waiters) {
      if (runOf(turn).forcedOutcome || this.isHeld(turn)) continue
      const models = waiter.models()
      if (this.admit(turn, models)) {
        this.waiters.delete(turn)
        waiter.release()
        continue
      }
      const setbacks = this.setbacksOf(turn, models)
      const nextTryAt = Math.min(...setbacks.map((setback) => this.nextTryAt(setback) ?? Infinity))
      if (setbacks[0]?.isHopeless && nextTryAt < Infinity) {
        giveUp(team, turn, setbacks[0].fault)
        abandoned.push(...models)
      } else soonest = Math.min(soonest, nextTryAt)
    }
    for (const model of abandoned) this.setbacks.forgetIfHopeless(model)
    if (soonest < Infinity) this.cancelTimer = team.clock.after(soonest - team.clock.now(), () => this.wake())
  }
}

export function dispatchOf(team: Team, turn: Turn): DispatchRow | undefined {
  return dispatches.find(team, runOf(turn).dispatchId)
}

function giveUp(team: Team, turn: Turn, fault: Fault): void {
  const { en, zh } = describeFault(fault)
  const reason = say(
    `${en} Cohort waits no longer than ${PATIENCE_HOURS} hours. Retry when it is back, or give the agent another model.`,
    `${zh}Cohort 最多等待 ${PATIENCE_HOURS} 小时。请在其恢复后重试，或为 Agent 换用其他模型。`,
  )
  endTurn(team, runOf(turn), { state: 'failed', reason, fault, sequel: 'park' })
}
