import { create } from 'zustand'

const PREFIX = 'cohort.'
const useValues = create<Record<string, unknown>>(() => ({}))

/** A value that this browser keeps across reloads. Each has a key of its own, so tabs don't overwrite each other's. */
export interface Stored<Value> {
  get(): Value
  set(value: Value): void
  useValue(): Value
  subscribe(listener: () => void): () => void
}

export function stored<Value>(key: string, initial: Value): Stored<Value> {
  const get = (): Value => (useValues.getState()[key] ??= load(key) ?? initial) as Value
  return {
    get,
    useValue: () => useValues(get),
    subscribe: (listener) => useValues.subscribe(listener),
    set(value) {
      useValues.setState({ [key]: value })
      try {
        localStorage.setItem(PREFIX + key, JSON.stringify(value))
      } catch {
        // With storage full or blocked, the value still lasts as long as the page.
      }
    },
  }
}

function load(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? 'null')
  } catch {
    return null
  }
}
