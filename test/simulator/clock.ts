export class FakeClock {
  time = Date.UTC(2026, 0, 1)
  timers = new Set()

  now = () => this.time

  after = (ms, run) => {
    const timer = { at: this.time + ms, run }
    this.timers.add(timer)
    return () => void this.timers.delete(timer)
  }

  /** Moves on by `ms`, firing each timer at its time. */
  advance(ms) {
    const end = this.time + ms
    for (;;) {
      const [next] = [...this.timers].filter(({ at }) => at <= end).toSorted((a, b) => a.at - b.at)
      if (!next) break
      this.timers.delete(next)
      this.time = Math.max(this.time, next.at)
      next.run()
    }
    this.time = end
  }
}
