// As much of Cordis as Cohort uses: services, effects, and events that can be scoped to an agent.

export class Context {
  disposers = []

  /** `scope` is the agent whose context this is, and `own` the services that act on it alone. */
  constructor(shared = { services: {}, listeners: [] }, scope = null, own = {}) {
    Object.assign(this, { shared, scope, own })
  }

  get(name) {
    return this.own[name] ?? this.shared.services[name]
  }

  provide(name, service) {
    this.shared.services[name] = service
  }

  inject(names, apply) {
    if (names.every((name) => this.get(name))) apply(this)
  }

  effect(setup) {
    let cleanUp = setup()
    const dispose = () => {
      const once = cleanUp
      cleanUp = null
      return once?.()
    }
    this.disposers.push(dispose)
    return dispose
  }

  on(name, listener, { prepend } = {}) {
    return this.effect(() => addTo(this.shared.listeners, { name, listener, scope: this.scope }, prepend))
  }

  listenersOf(name) {
    return this.shared.listeners
      .filter((each) => each.name === name && (!each.scope || each.scope === this.scope))
      .map(({ listener }) => listener)
  }

  emit(name, ...args) {
    for (const listener of this.listenersOf(name)) listener(...args)
  }

  waterfall(name, args, last) {
    return this.listenersOf(name).reduceRight((next, listener) => () => listener(...args, next), last)()
  }

  async dispose() {
    await Promise.all(
      this.disposers
        .splice(0)
        .toReversed()
        .map((dispose) => dispose()),
    )
  }
}

/** Gives the function that takes the item out again. */
export function addTo(list, item, atFront) {
  list[atFront ? 'unshift' : 'push'](item)
  return () => void list.splice(list.indexOf(item), 1)
}
