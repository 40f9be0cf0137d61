import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { createBirpc, type BirpcReturn } from 'birpc'
import { CohortError, type ErrorBody } from '../contract/errors.ts'
import { INDEX_FILE, type KnowledgeIndex } from './protocol.ts'

/** The index, in a thread that starts on first use. If a file kills the thread, that call fails and the next gets a new one. */
export function createKnowledgeThread(script: URL, folder: string): KnowledgeIndex & { close(): Promise<void> } {
  if (!existsSync(join(folder, INDEX_FILE))) rmSync(folder, { recursive: true, force: true })
  let running: { worker: Worker; index: BirpcReturn<KnowledgeIndex> } | undefined

  function index(): BirpcReturn<KnowledgeIndex> {
    if (running) return running.index
    const worker = new Worker(script, {
      workerData: folder,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: 1024 },
    })
    const rpc = createBirpc<KnowledgeIndex>(
      {},
      {
        post: (data: unknown) => worker.postMessage(data, []),
        on: (listener) => worker.on('message', listener),
        deserialize: (data: { refusal?: ErrorBody }) =>
          data.refusal ? { ...data, e: CohortError.fromJSON(data.refusal) } : data,
        timeout: -1,
      },
    )
    let cause = 'it was stopped'
    worker.on('error', (error: Error) => (cause = error.message))
    worker.on('exit', () => {
      running = undefined
      rpc.$close(new Error(`The document reader ended: ${cause}`))
    })
    running = { worker, index: rpc }
    return rpc
  }

  return {
    importFile: (file) => index().importFile(file),
    forget: (files) => index().forget(files),
    list: (sources, page) => index().list(sources, page),
    search: (sources, query) => index().search(sources, query),
    read: (sources, path, page) => index().read(sources, path, page),
    readDocument: (file, place) => index().readDocument(file, place),
    close: async () => void (await running?.worker.terminate()),
  }
}
