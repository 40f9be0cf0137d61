import type { Clock } from '../base/context.ts'

type Wait = 'human' | 'claim'

/** A run's clock. It stands still for as long as the run waits for anything but its own model and tools. */
export class TimeLimit {
  private limit: { clock: Clock; leftMs: number; onSpent(): void } | null = null
  private counting: { since: number; cancel(): void } | null = null
  private readonly waits = new Set<Wait>()

  start(clock: Clock, ms: number, onSpent: () => void): void {
    this.limit = { clock, leftMs: ms, onSpent }
    this.update()
  }

  stop(): void {
    this.counting?.cancel()
    this.limit = this.counting = null
  }

  setWaiting(wait: Wait, isWaiting: boolean): void {
    this.waits[isWaiting ? 'add' : 'delete'](wait)
    this.update()
  }

  private update(): void {
    const { limit, counting } = this
    if (!limit) return
    if (this.waits.size === 0) {
      this.counting ??= { since: limit.clock.now(), cancel: limit.clock.after(limit.leftMs, limit.onSpent) }
    } else if (counting) {
      counting.cancel()
      limit.leftMs -= limit.clock.now() - counting.since
      this.counting = null
    }
  }
}
