// Starts programs from a thread of their own. To start one takes a host of this size several milliseconds, in which its
// main thread would serve no page and no model, and each work starts dozens.
import type { ExecFileOptions } from 'node:child_process'
import { extname } from 'node:path'
import { Worker } from 'node:worker_threads'
import { createBirpc, type BirpcReturn } from 'birpc'

const SCRIPT = new URL(`launch-worker${extname(new URL(import.meta.url).pathname)}`, import.meta.url)
const IDLE_MS = 30_000

interface Options extends Pick<ExecFileOptions, 'cwd' | 'env' | 'timeout'> {
  input?: string | Uint8Array | undefined
}

export interface Ending {
  /** The exit status, or the system's code for why it didn't start. Null if it was killed. */
  code: number | string | null
  message: string
  timedOut: boolean
  stdout: Uint8Array
  /** What it wrote to its error stream. */
  remarks: string
}

export interface Launcher {
  run(id: number, file: string, args: string[], options: Options): Promise<Ending>
  stop(id: number): void
}

let thread: { worker: Worker; launcher: BirpcReturn<Launcher> } | undefined
let idle: NodeJS.Timeout | undefined
let [started, ended] = [0, 0]

export async function launch(file: string, args: string[], options: Options, signal?: AbortSignal): Promise<Ending> {
  signal?.throwIfAborted()
  const { worker, launcher } = (thread ??= startThread())
  const id = ++started
  const stop = (): void => void launcher.stop.asEvent(id)
  clearTimeout(idle)
  worker.ref()
  signal?.addEventListener('abort', stop)
  try {
    return await launcher.run(id, file, args, options)
  } finally {
    signal?.removeEventListener('abort', stop)
    if (++ended === started) {
      worker.unref()
      idle = setTimeout(endThread, IDLE_MS).unref()
    }
  }
}

function startThread(): NonNullable<typeof thread> {
  const worker = new Worker(SCRIPT, { execArgv: [] })
  const launcher = createBirpc<Launcher>(
    {},
    {
      post: (data: unknown) => worker.postMessage(data, []),
      on: (listener) => worker.on('message', listener),
      timeout: -1,
    },
  )
  worker.on('error', (error: Error) => {
    endThread()
    launcher.$close(error)
  })
  return { worker, launcher }
}

function endThread(): void {
  void thread?.worker.terminate()
  thread = undefined
}
