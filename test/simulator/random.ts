/** A seeded generator (mulberry32). One number fixes a whole run. */
export class Random {
  private state: number

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x9e3779b1)
  }

  next() {
    let bits = (this.state = (this.state + 0x6d2b79f5) | 0)
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1)
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61)
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32
  }

  chance(probability: number) {
    return this.next() < probability
  }

  below(limit: number) {
    return Math.floor(this.next() * limit)
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.below(items.length)]
  }
}
