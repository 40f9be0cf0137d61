import { Readable } from 'node:stream'
import { ERROR_STATUS, toCohortError } from '../../contract/errors.ts'

const UNREAD_BODY_MS = 5000

export function success(value: unknown): Response {
  return Response.json({ ok: true, value })
}

/**
 * Closing a connection with input unread resets it, and the client may lose the answer. So the answer leaves whole
 * at once, and ends only when the rest of the request has come or has had its time.
 */
export function failure(cause: unknown, { body }: Request): Response {
  const error = toCohortError(cause)
  const json = Buffer.from(JSON.stringify({ ok: false, error }))
  async function* answer(): AsyncIterable<Uint8Array> {
    yield json
    await body?.pipeTo(new WritableStream(), { signal: AbortSignal.timeout(UNREAD_BODY_MS) }).catch(() => {})
  }
  return new Response(Readable.toWeb(Readable.from(answer())) as ReadableStream, {
    status: ERROR_STATUS[error.code],
    headers: { 'content-type': 'application/json', 'content-length': String(json.length) },
  })
}

/** A download. No browser may take it for a page of this origin. */
export function download(
  body: BodyInit,
  name: string,
  type = 'application/octet-stream',
  cache = 'no-store',
): Response {
  const encoded = encodeURIComponent(name.toWellFormed()).replace(/['()*]/g, '_')
  const headers = {
    'content-type': type,
    'content-disposition': `attachment; filename*=UTF-8''${encoded}`,
    'x-content-type-options': 'nosniff',
    'cache-control': cache,
  }
  return new Response(body, { headers })
}
