import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { createBirpc, type BirpcReturn } from 'birpc'
import type { Listing } from './folders.ts'

export interface FolderLister {
  list(workspace: string, folders: string[]): (Listing | null)[]
}

const THREADS = Math.min(4, availableParallelism())

/** Lists many folders at once, in threads that start on first use. Asking for each file's stamp is most of a snapshot's time. */
export class FolderReader {
  private readonly script: URL
  private readonly threads = new Map<number, { worker: Worker; lister: BirpcReturn<FolderLister> }>()

  constructor(script: URL) {
    this.script = script
  }

  async list(workspace: string, folders: string[]): Promise<Map<string, Listing | null>> {
    const listings = new Map<string, Listing | null>()
    await Promise.all(
      Array.from(
        Map.groupBy(folders, (_, index) => index % THREADS),
        async ([thread, share]) => {
          const listed = await this.lister(thread).list(workspace, share)
          for (const [index, folder] of share.entries()) listings.set(folder, listed[index] ?? null)
        },
      ),
    )
    return listings
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.threads.values(), ({ worker }) => worker.terminate()))
  }

  private lister(thread: number): BirpcReturn<FolderLister> {
    const running = this.threads.get(thread)
    if (running) return running.lister
    const worker = new Worker(this.script, { execArgv: [] })
    const lister = createBirpc<FolderLister>(
      {},
      {
        post: (data: unknown) => worker.postMessage(data, []),
        on: (listener) => worker.on('message', listener),
        timeout: -1,
      },
    )
    worker.on('error', (error: Error) => lister.$close(error))
    worker.on('exit', () => {
      this.threads.delete(thread)
      lister.$close()
    })
    this.threads.set(thread, { worker, lister })
    return lister
  }
}
