import { create } from 'zustand'

const PREFIX = 'cohort.'
const useValues = create<Record<string, unknown>>(() => ({}))

/** A value that this browser keeps across reloads. Each has a key of its own, so tabs don't overwrite each other's. */
export interface Stored<Value> {
  get(): Value
  set(value: Value): void
  clear(): void
  useValue(): Value
  subscribe(listener: () => void): () => void
}

export function stored<Value>(key: string, initial: Value): Stored<Value> {
  const inPage = remembered(key, initial, load)
  return {
    ...inPage,
    set(value) {
      inPage.set(value)
      tryStorage(() => localStorage.setItem(PREFIX + key, JSON.stringify(value)))
    },
    clear() {
      inPage.clear()
      tryStorage(() => localStorage.removeItem(PREFIX + key))
    },
  }
}

/** A value that outlasts the part of the page that shows it, but not a reload. */
export function remembered<Value>(key: string, initial: Value, recall?: (key: string) => unknown): Stored<Value> {
  const get = (): Value => (useValues.getState()[key] ??= recall?.(key) ?? initial) as Value
  const set = (value: Value): void => useValues.setState({ [key]: value })
  return {
    get,
    set,
    clear: () => set(initial),
    useValue: () => useValues(get),
    subscribe: (listener) => useValues.subscribe(listener),
  }
}

function tryStorage(write: () => void): void {
  try {
    write()
  } catch {
    // With storage full or blocked, the value still lasts as long as the page.
  }
}

function load(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? 'null')
  } catch {
    return null
  }
}
