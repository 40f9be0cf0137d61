// The entry of the thread that starts programs.
import { execFile, type ExecFileException } from 'node:child_process'
import { parentPort } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import type { Ending, Launcher } from './launch.ts'

const stops = new Map<number, AbortController>()

const launcher: Launcher = {
  run(id, file, args, { input, ...options }) {
    const stop = new AbortController()
    stops.set(id, stop)
    return new Promise<Ending>((resolve) => {
      const end = (error: ExecFileException | null, stdout: Buffer, stderr: Buffer): void => {
        const { code = null, message = '', killed: timedOut = false } = error ?? { code: 0 }
        resolve({ code, message, timedOut, stdout, remarks: stderr.toString().trim() })
      }
      const settings = { encoding: 'buffer', maxBuffer: 2 ** 30, windowsHide: true, signal: stop.signal } as const
      const child = execFile(file, args, { ...options, ...settings }, end)
      // A program that exits early closes its input; its exit status says why.
      child.stdin?.on('error', () => {}).end(input)
    }).finally(() => stops.delete(id))
  },
  stop: (id) => stops.get(id)?.abort(),
}

createBirpc(launcher, {
  post: (data: unknown) => parentPort?.postMessage(data, []),
  on: (listener) => parentPort?.on('message', listener),
})
