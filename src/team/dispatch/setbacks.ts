// Which models have failed, and when each may be tried again. A provider may fail one of its models and serve another,
// so each has its own record. Those of one provider share their delays, so that more models mean no more probes.
import { needsHuman, type Fault } from '../../contract/faults.ts'
import type { ModelRef } from '../../contract/fields.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'
import type { Turn } from './turn.ts'

export const HOUR_MS = 3_600_000
export const PATIENCE_HOURS = 12
const FIRST_DELAY_MS = 2000
const DELAY_MS_MAX = 300_000
/** Longer than any probe can take. An outage that nobody has probed for this long may have ended unseen. */
const FORGOTTEN_AFTER_MS = 2 * HOUR_MS

/** One model's failures in a row. */
interface Failures {
  /** The model's key. */
  id: string
  /** The latest. */
  fault: Fault
  since: number
  /** In an outage this counts the whole provider's, so its model with the lowest was tried longest ago. */
  failures: number
  nextTryAt: number
}

/** What keeps one turn from one model. */
export interface Setback extends Failures {
  /** Otherwise the model fails this turn alone. */
  isOutage: boolean
  isHopeless: boolean
}

/** Stored, so that a restart neither hurries the next try nor starts the hours anew. */
const outages = new Table<Failures>({ name: 'outages', noun: 'outage', json: ['fault'] })

export function keyOf({ provider, model }: ModelRef): string {
  return `${provider}/${model}`
}

/** A restart is how a key in the environment is changed, so what was known of keys and balances no longer holds. */
export function forgetMendableOutages(team: Context): void {
  for (const { id, fault } of outages.where(team, 'true')) if (needsHuman(fault)) outages.remove(team, 'id = ?', id)
}

export class Setbacks {
  private readonly team: Context
  /** Each turn's own, which go on growing when a model fails it alone. */
  private readonly own = new WeakMap<Turn, Map<string, Failures>>()
  /** By model: which group has heard of which kind of fault. */
  private readonly told = new Map<string, Set<string>>()

  constructor(team: Context) {
    this.team = team
  }

  of(turn: Turn, model: ModelRef): Setback | undefined {
    const outage = outages.find(this.team, keyOf(model))
    const all = [outage ?? [], this.own.get(turn)?.get(keyOf(model)) ?? []].flat()
    if (!all[0]) return undefined
    const nextTryAt = Math.max(...all.map((each) => each.nextTryAt))
    return { ...all[0], nextTryAt, isOutage: outage !== undefined, isHopeless: all.some(isHopeless) }
  }

  noteFailure(turn: Turn, model: ModelRef, fault: Fault, retryAfterMs: number, isProbe: boolean): void {
    const { team } = this
    const id = keyOf(model)
    const now = team.clock.now()
    const isRecent = ({ nextTryAt }: Failures): boolean => now < nextTryAt + FORGOTTEN_AFTER_MS
    const notBefore = (time: number, row: Failures): Failures => ({ ...row, nextTryAt: Math.max(row.nextTryAt, time) })

    const own = this.own.get(turn) ?? new Map<string, Failures>()
    const earlier = [own.get(id) ?? []].flat().filter(isRecent)
    this.own.set(turn, own.set(id, notBefore(now + retryAfterMs, afterFailure(earlier, id, fault, now))))

    const all = outagesAt(team, model.provider).filter(isRecent)
    const known = all.find((outage) => outage.id === id)
    // Requests that were under way together are one failure.
    const isCounted = !known || isProbe
    const next = isCounted ? afterFailure(all, id, fault, now) : { ...known, fault }
    team.db.transact(() => {
      if (isCounted) for (const outage of all) outages.save(team, notBefore(next.nextTryAt, outage))
      outages.save(team, notBefore(now + retryAfterMs, next))
    })
  }

  /** For a failure that DSH may yet get past by itself. It changes what is said of an outage, and no time. */
  noteFault(model: ModelRef, fault: Fault): void {
    if (outages.find(this.team, keyOf(model))) outages.update(this.team, keyOf(model), { fault })
  }

  /** Called as a request leaves. The result is called if it is answered, which says nothing of a failure since. */
  noteRequest(turn: Turn, model: ModelRef): () => void {
    const id = keyOf(model)
    const known = outages.find(this.team, id)
    return () => {
      this.own.delete(turn)
      this.told.delete(id)
      if (known) outages.remove(this.team, 'id = ? AND since = ? AND failures = ?', id, known.since, known.failures)
    }
  }

  /** True once for each group and kind of fault, until the model has answered again. */
  isNews(modelKey: string, { kind }: Fault, groupId: string | null): boolean {
    const told = this.told.get(modelKey) ?? new Set()
    if (told.has(`${kind} ${groupId}`)) return false
    this.told.set(modelKey, told.add(`${kind} ${groupId}`))
    return true
  }

  makeDue(provider: string, turns: Iterable<Turn>): void {
    const nextTryAt = this.team.clock.now()
    for (const { id } of outagesAt(this.team, provider)) outages.update(this.team, id, { nextTryAt })
    for (const turn of turns)
      for (const own of this.own.get(turn)?.values() ?? [])
        if (own.fault.provider === provider) own.nextTryAt = nextTryAt
  }

  /** Whoever comes after those that gave up starts the hours anew. */
  forgetIfHopeless(model: ModelRef): void {
    const outage = outages.find(this.team, keyOf(model))
    if (outage && isHopeless(outage)) outages.remove(this.team, 'id = ?', outage.id)
  }
}

function outagesAt(team: Context, provider: string): Failures[] {
  return outages.where(team, "fault ->> 'provider' = ?", provider)
}

/** 2, 6, 18, 54 and 162 seconds, and then five minutes. The hours that the human takes to mend a fault don't count. */
function afterFailure(earlier: Failures[], id: string, fault: Fault, now: number): Failures {
  const failures = Math.max(0, ...earlier.map((each) => each.failures))
  const delayMs = needsHuman(fault) ? DELAY_MS_MAX : Math.min(FIRST_DELAY_MS * 3 ** failures, DELAY_MS_MAX)
  const since = needsHuman(fault) ? now : (earlier.find((each) => each.id === id)?.since ?? now)
  return { id, fault, since, failures: failures + 1, nextTryAt: now + delayMs }
}

function isHopeless({ fault, since, nextTryAt }: Failures): boolean {
  return !needsHuman(fault) && nextTryAt > since + PATIENCE_HOURS * HOUR_MS
}
