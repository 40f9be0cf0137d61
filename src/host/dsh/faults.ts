// Sorts the failures of DSH's model adapters, which differ by host and provider, into the port's faults.
import type { Fault } from '../../contract/faults.ts'
import { headline } from '../../text/clip.ts'
import type { ProviderFault } from '../port.ts'
import type { Failure } from './types.ts'

/** Stands for the reply to a request that the rules gave up on. */
export const GIVEN_UP: Failure = { code: 'COHORT_GAVE_UP', message: 'The provider sent nothing for too long.' }

/** Stands for the reply to a request that never left. DSH picks a request's model anew only after a failure. */
export const WITHDRAWN: Failure = { code: 'COHORT_WITHDRAWN', message: 'The request goes to another model.' }

const KIND_BY_CODE: Record<string, Fault['kind']> = {
  SERVER: 'down',
  TRANSPORT: 'down',
  MALFORMED_RESPONSE: 'down',
  RATE_LIMIT: 'rate-limited',
  TIMEOUT: 'silent',
  HTTP_408: 'silent',
  COHORT_GAVE_UP: 'silent',
  STREAM_CLOSED: 'cut',
  QUOTA: 'unpaid',
  ACCOUNT_QUOTA: 'unpaid',
  AUTH: 'bad-key',
  MISSING_CREDENTIAL: 'bad-key',
  INVALID_CREDENTIAL: 'bad-key',
  ACCOUNT_TOKEN_INVALID: 'bad-key',
  ACCOUNT_SIGN_IN_REQUIRED: 'bad-key',
  INVALID_REQUEST: 'rejected',
}

/** DSH's generic provider has the status only at the head of its message. */
const LEADING_STATUS = /^([45]\d\d)\b:?\s*/

/** Null for a failure that isn't the provider's, or that has a remedy of its own, as a full context has. */
export function faultOf(provider: string, failure: Failure, hasStreamed: boolean): ProviderFault | null {
  const { code = '', message, providerRetryAfterMs: retryAfterMs = 0 } = failure
  if (code === 'CONTEXT_WINDOW_EXCEEDED') return null
  const status = failure.status ?? (Number(LEADING_STATUS.exec(message)?.[1]) || null)
  const known = status === 402 ? 'unpaid' : code === 'TRANSPORT' && hasStreamed ? 'cut' : KIND_BY_CODE[code]
  const kind = known ?? (status === null ? null : 'rejected')
  if (kind === null) return null
  // The refusal of a key may quote it. With no answer, there are only DSH's words, which add nothing.
  const isTelling = kind !== 'bad-key' && (status !== null || code === 'SERVER' || kind === 'rejected')
  const words = isTelling ? headline(message.replace(LEADING_STATUS, ''), 300) : ''
  return { kind, provider, status, message: words, retryAfterMs }
}
