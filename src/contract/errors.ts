/** Every error code, with the HTTP status that carries it. */
export const ERROR_STATUS = {
  'invalid-input': 400,
  'unknown-action': 404,
  'not-found': 404,
  forbidden: 403,
  /** The request is well formed, but the present state doesn't allow it. */
  refused: 409,
  /** A `requestId` came again with other content, or a name is taken. */
  conflict: 409,
  /** A form was opened on a state that has since changed. */
  stale: 409,
  'too-large': 413,
  'storage-full': 507,
  unavailable: 503,
  internal: 500,
} as const

export type ErrorCode = keyof typeof ERROR_STATUS

/** Names a failure so that the browser can say it in the reader's language. */
export interface ErrorReason {
  key: string
  params?: Record<string, string | number>
}

export interface ErrorBody {
  code: ErrorCode
  message: string
  reason?: ErrorReason
}

export type Answer<Value> = { ok: true; value: Value } | { ok: false; error: ErrorBody }

/** An expected failure. Its message names the cause and, where there is one, the next step. */
export class CohortError extends Error {
  override readonly name = 'CohortError'
  readonly code: ErrorCode
  readonly reason: ErrorReason | undefined

  constructor(code: ErrorCode, message: string, reason?: ErrorReason) {
    super(message)
    this.code = code
    this.reason = reason
  }

  toJSON(): ErrorBody {
    return { code: this.code, message: this.message, ...(this.reason && { reason: this.reason }) }
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
