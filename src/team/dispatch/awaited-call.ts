// The reply that a turn waits for, from its first request through DSH's own retries.
import type { Turn } from './turn.ts'

interface AwaitedCall {
  provider: string
  /** Set where silence ends the request and not the turn. */
  giveUp: AbortController | null
}

export const awaitedCalls = new WeakMap<Turn, AwaitedCall>()
