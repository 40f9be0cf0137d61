// The entry of the thread that indexes and searches documents, so that no import holds up a stream or an action.
import { fileURLToPath } from 'node:url'
import { parentPort, workerData } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { CohortError } from '../contract/errors.ts'
import { createReaders } from '../documents/readers.ts'
import { Documents, openIndex } from './documents.ts'
import { createKnowledgeIndex } from './index.ts'

const readers = createReaders(
  new URL('document-worker.js', import.meta.url),
  fileURLToPath(new URL('cmaps', import.meta.url)),
)

createBirpc(createKnowledgeIndex(new Documents(openIndex(workerData as string), readers)), {
  post: (data: unknown) => parentPort?.postMessage(data, []),
  on: (listener) => parentPort?.on('message', listener),
  // A cloned error keeps only its message.
  serialize: (data: { e?: unknown }) => (data.e instanceof CohortError ? { ...data, refusal: data.e.toJSON() } : data),
})
