// The entry of the thread that reads and indexes documents, so that no import holds up a stream or an action.
import { parentPort, workerData } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { openIndex } from './documents.ts'
import { createKnowledgeIndex } from './index.ts'

createBirpc(createKnowledgeIndex(openIndex(workerData as string)), {
  post: (data: unknown) => parentPort?.postMessage(data, []),
  on: (listener) => parentPort?.on('message', listener),
})
