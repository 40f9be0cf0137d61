// A work that waits for its provider or its place is running by its state, and yet nothing of it moves.
import { describeFault, type Fault } from './faults.ts'
import { isOpen, type Dispatch, type Wait } from './groups.ts'
import { say, type Phrase } from './phrase.ts'

export const WAITS_FOR_PLACE = say('Waiting for another work to make room', '等待其他事项让出位置')

/** What a work with these runs and jobs waits for. Null while any of them is under way. */
export function standstillOf(steps: Dispatch[]): Wait | null {
  const open = steps.filter(({ state }) => isOpen(state))
  if (open.some(({ state, wait }) => state !== 'queued' && !wait)) return null
  const waitFor = (what: Wait['for']): Wait | null => open.find(({ wait }) => wait?.for === what)?.wait ?? null
  return waitFor('provider') ?? waitFor('place')
}

export function describeOutage(fault: Fault, nextTryAt: number | null, locale?: string): Phrase {
  const { en, zh } = describeFault(fault)
  if (nextTryAt === null) return say(`${en} Another run is trying it now.`, `${zh}另一个运行正在尝试。`)
  const time = new Date(nextTryAt).toLocaleTimeString(locale)
  return say(`${en} Next try at ${time}.`, `${zh}将于 ${time} 再试。`)
}
