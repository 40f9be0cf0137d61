// The entry of the threads that list a large workspace's folders side by side.
import { parentPort } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { listFolder } from './folders.ts'
import type { FolderLister } from './reader.ts'

const lister: FolderLister = { list: (workspace, folders) => folders.map((folder) => listFolder(workspace, folder)) }

createBirpc(lister, {
  post: (data: unknown) => parentPort?.postMessage(data, []),
  on: (listener) => parentPort?.on('message', listener),
})
