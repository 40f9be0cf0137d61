// Documents are read in threads that can be ended, so that no file holds up another or keeps the memory that it took.
import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import { invalid } from '../contract/errors.ts'
import type { Format } from '../contract/formats.ts'
import { say, type Phrase } from '../contract/phrase.ts'
import { damaged, overLimit, type Reading } from './reading.ts'

export interface Job {
  bytes: Uint8Array
  name: string
  format: Format
}

export type Answer = Reading | { refusal: Phrase }
export type Readers = (job: Job) => Promise<Reading>

const THREADS = 3
const IDLE_MS = 2000
const CHECK_MS = 50
const LIMITS = { megabytes: 768, seconds: 120 }

export function createReaders(script: URL, cmaps: string, { megabytes, seconds } = LIMITS): Readers {
  const inTurn = pLimit(THREADS)
  const idle = new Map<Worker, NodeJS.Timeout>()
  const memory = say(`${megabytes} MiB of memory to read`, `读取时 ${megabytes} MiB 内存`)
  const time = say(`${seconds} seconds to read`, `读取 ${seconds} 秒`)

  function start(): Worker {
    const worker = new Worker(script, {
      workerData: cmaps,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: megabytes },
    })
    return worker.on('error', () => idle.delete(worker))
  }

  function end(worker: Worker): void {
    idle.delete(worker)
    void worker.terminate()
  }

  async function read(job: Job): Promise<Reading> {
    const [worker = start()] = idle.keys()
    clearTimeout(idle.get(worker))
    idle.delete(worker)
    const { promise: overrun, reject } = Promise.withResolvers<never>()
    const deadline = setTimeout(() => reject(overLimit(job.name, time)), seconds * 1000)
    // The limit on the heap doesn't count buffers, into which a compressed stream unpacks.
    const check = setInterval(async () => {
      const used = await worker.getHeapStatistics().catch(() => null)
      if (used && used.used_heap_size + used.external_memory > megabytes * 2 ** 20) reject(overLimit(job.name, memory))
    }, CHECK_MS)
    const answered = once(worker, 'message').catch((error: NodeJS.ErrnoException) => {
      throw error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? overLimit(job.name, memory) : damaged(job.name, error)
    })
    worker.postMessage(job, [])
    const [answer] = (await Promise.race([answered, overrun])
      .catch((error: unknown) => {
        end(worker)
        throw error
      })
      .finally(() => {
        clearTimeout(deadline)
        clearInterval(check)
      })) as [Answer]
    idle.set(worker, setTimeout(end, IDLE_MS, worker))
    if ('refusal' in answer) throw invalid(answer.refusal.en, answer.refusal.zh)
    return answer
  }

  return (job) => inTurn(read, job)
}
