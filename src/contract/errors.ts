import { say, type Phrase } from './phrase.ts'
import { systemProblem } from './system-errors.ts'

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

export interface ErrorBody {
  code: ErrorCode
  /** For programs and models, who know fields by their keys and records by their ids. */
  message: string
  /** For people, like `messageZh`. */
  messageEn: string
  messageZh: string
}

export type Answer<Value> = { ok: true; value: Value } | { ok: false; error: ErrorBody }

/** An expected failure. Its message names the cause and, where there is one, the next step. */
export class CohortError extends Error {
  override readonly name = 'CohortError'
  readonly code: ErrorCode
  readonly messageEn: string
  readonly messageZh: string

  constructor(code: ErrorCode, message: string, messageZh = message, messageEn = message) {
    super(message)
    this.code = code
    this.messageEn = messageEn
    this.messageZh = messageZh
  }

  static fromJSON({ code, message, messageZh, messageEn }: ErrorBody): CohortError {
    return new CohortError(code, message, messageZh, messageEn)
  }

  toJSON(): ErrorBody {
    return { code: this.code, message: this.message, messageEn: this.messageEn, messageZh: this.messageZh }
  }
}

export function refused(message: string, messageZh?: string): CohortError {
  return new CohortError('refused', message, messageZh)
}

export function invalid(message: string, messageZh?: string): CohortError {
  return new CohortError('invalid-input', message, messageZh)
}

export function messageOf(error: unknown): string {
  return error instanceof CohortError ? error.message : phraseOf(error).en
}

/** Any failure as a person should read it. */
export function phraseOf(error: unknown): Phrase {
  if (error instanceof CohortError) return say(error.messageEn, error.messageZh)
  const message = rawMessageOf(error)
  return systemProblem(message) ?? say(message, message)
}

function rawMessageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** What SQLite says when it opens a database on a full disk. */
const SQLITE_IOERR_SHMSIZE = 4874

/** How long to wait before trying again what a full disk refused. */
export const STORE_RETRY_MS = 5000

export function isStorageFull(error: unknown): boolean {
  return toCohortError(error).code === 'storage-full'
}

/** Any failure as a caller should see it. */
export function toCohortError(error: unknown): CohortError {
  if (error instanceof CohortError) return error
  const { errcode } = (error ?? {}) as { errcode?: number }
  if (/database or disk is full|ENOSPC/.test(rawMessageOf(error)) || errcode === SQLITE_IOERR_SHMSIZE) {
    return new CohortError(
      'storage-full',
      'The disk is full, so nothing was saved. Free some space and try again.',
      '磁盘已满，未保存任何内容。请释放空间后重试。',
    )
  }
  const { en, zh } = phraseOf(error)
  if (en !== zh) return new CohortError('internal', en, zh)
  return new CohortError('internal', en, `出现了意外错误：${zh}`, `Something unexpected went wrong: ${en}`)
}
