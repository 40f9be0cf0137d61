import { CohortError, type Answer } from '../../contract/errors.ts'
import { UPLOAD_BYTES_MAX, type StoredFile } from '../../contract/fields.ts'
import type { CallAction } from '../../contract/index.ts'

/** Relative to the document, since DSH Desktop has an origin of its own. */
export function routeUrl(route: string, query: Record<string, string> = {}): string {
  return `api/cohort/${route}?${new URLSearchParams(query)}`
}

export const call: CallAction = (action, input, requestId) =>
  post('api/cohort/call', JSON.stringify({ action, input, requestId }), 'application/json')

export async function upload(content: Blob, name: string): Promise<StoredFile> {
  if (content.size > UPLOAD_BYTES_MAX)
    throw new CohortError('too-large', `"${name}" is over the limit of 64 MiB.`, `“${name}”超过 64 MiB 的上限。`)
  return post(routeUrl('upload', { name }), content, 'application/octet-stream')
}

/** `crypto.randomUUID` is missing on a page served over plain HTTP. */
export function newRequestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-')
}

async function post<Value>(url: string, body: BodyInit, type: string): Promise<Value> {
  const answer = await fetch(url, { method: 'POST', body, headers: { 'content-type': type } })
    .then((response) => response.json() as Promise<Answer<Value>>)
    .catch(() => {
      throw new CohortError(
        'unavailable',
        "DSH doesn't answer. Check that it is running, and try again.",
        'DSH 没有响应。请确认它正在运行，然后重试。',
      )
    })
  if (answer.ok) return answer.value
  throw CohortError.fromJSON(answer.error)
}
