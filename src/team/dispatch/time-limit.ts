import type { Clock } from '../base/context.ts'

/** Counts a run's time without progress. It stands still while the run waits for anything but its own model and tools. */
export class TimeLimit {
  private limit: { clock: Clock; ms: number; onSpent(): void } | null = null
  private since = 0
  private cancel: (() => void) | null = null
  private readonly waits = new Set<unknown>()

  start(clock: Clock, ms: number, onSpent: () => void): void {
    this.limit = { clock, ms, onSpent }
    this.renew()
  }

  stop(): void {
    this.limit = null
    this.renew()
  }

  /** Starts the count again. That is done for each token, so a timer that is set is left to find out when it fires. */
  renew(): void {
    const { limit } = this
    if (limit && this.waits.size === 0) {
      this.since = limit.clock.now()
      this.cancel ??= limit.clock.after(limit.ms, this.check)
    } else {
      this.cancel?.()
      this.cancel = null
    }
  }

  /** The end of a wait is progress. */
  setWaiting(wait: unknown, isWaiting: boolean): void {
    this.waits[isWaiting ? 'add' : 'delete'](wait)
    this.renew()
  }

  private readonly check = (): void => {
    const { limit } = this
    if (!limit) return
    const leftMs = this.since + limit.ms - limit.clock.now()
    this.cancel = leftMs > 0 ? limit.clock.after(leftMs, this.check) : null
    if (leftMs <= 0) limit.onSpent()
  }
}
