import { ERROR_STATUS, toCohortError } from '../../contract/errors.ts'

export function success(value: unknown): Response {
  return Response.json({ ok: true, value })
}

export function failure(cause: unknown): Response {
  const error = toCohortError(cause)
  return Response.json({ ok: false, error }, { status: ERROR_STATUS[error.code] })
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
