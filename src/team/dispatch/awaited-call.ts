// The reply that a turn waits for, from its first request through DSH's own retries.
import type { ModelRef } from '../../contract/fields.ts'
import type { Turn } from './turn.ts'

interface AwaitedCall {
  model: ModelRef
  /** Set where silence ends the request and not the turn. */
  giveUp: AbortController | null
}

export const awaitedCalls = new WeakMap<Turn, AwaitedCall>()
