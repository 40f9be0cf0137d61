import type { BrowserContext, Dispose, SlotEntry } from './types.ts'

/** Only a slot's owner may draw it, so this keeps a copy of what is in one of DSH's in a slot of Cohort's. */
export function mirrorSlot({ slots }: BrowserContext, from: string, name: string): Dispose {
  return slots.inject(name, () => {
    const copies = new Map<SlotEntry, Dispose>()
    const show = (wanted: SlotEntry[]): void => {
      for (const [entry, dispose] of copies) {
        if (wanted.includes(entry)) continue
        copies.delete(entry)
        dispose()
      }
      for (const entry of wanted) {
        const { options, inject, locale, store, component } = entry
        if (!copies.has(entry))
          copies.set(entry, slots.register({ ...options, name, inject, locale, store }, component))
      }
    }
    const sync = (): void => show(slots.entriesOfSlot(from))
    sync()
    const unsubscribe = slots.subscribe(from, sync)
    return () => {
      unsubscribe()
      show([])
    }
  })
}
