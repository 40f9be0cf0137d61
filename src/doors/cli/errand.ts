// A DSH that serves one command, and ends with it.
import { mkdirSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import { clipStart } from '../../text/clip.ts'
import { ERRAND_VARIABLE } from '../errand.ts'
import { noHost, PACKAGE, type Dsh } from './dsh.ts'
import { note } from './output.ts'

const ADDRESS = /(http:\/\/127\.0\.0\.1:\d+\S*)\s/
const LOG_KEPT = 4000
/** DSH gives its plugins five seconds to end. */
const GRACE_MS = 10_000

export interface ErrandHost {
  /** The address that it printed, with its login. */
  url: string
  stop(): Promise<void>
}

/** If it rejects, no process is left. */
export async function startErrandHost(dsh: Dsh, signal: AbortSignal): Promise<ErrandHost> {
  if (!dsh.hasCohort) await install(dsh, signal)
  const [file, ...args] = dsh.command
  const child = execa(file, [...args, '--profile', dsh.profile, '--port', '0', '--no-open'], {
    cwd: dsh.home,
    env: { ...dsh.env, [ERRAND_VARIABLE]: '1' },
    // Ctrl-C is for this command, which has its work to stop first.
    detached: process.platform !== 'win32',
    cleanup: false,
    buffer: false,
    reject: false,
  })
  const { promise, resolve, reject } = Promise.withResolvers<string>()
  let log = ''
  const read = (data: Buffer): void => {
    log = (log + data.toString()).slice(-2 * LOG_KEPT)
    const [, url] = ADDRESS.exec(log) ?? []
    if (url) resolve(url)
  }
  child.stdout.on('data', read)
  child.stderr.on('data', read)
  void child.then(({ shortMessage }) =>
    reject(noHost(`${file} ended as it started.\n${clipStart(log.trim() || (shortMessage ?? ''), LOG_KEPT)}`)),
  )
  const giveUp = (): void => void child.kill()
  signal.addEventListener('abort', giveUp)
  const url = await promise.finally(() => signal.removeEventListener('abort', giveUp))
  return {
    url,
    async stop() {
      child.stdin.end()
      const timer = setTimeout(() => child.kill('SIGKILL'), GRACE_MS)
      await child
      clearTimeout(timer)
    },
  }
}

async function install({ command: [file, ...args], home, profile, env }: Dsh, signal: AbortSignal): Promise<void> {
  note(`Installing Cohort in ${home}.`)
  mkdirSync(home, { recursive: true })
  const { failed, all } = await execa(file, [...args, 'plugin', '--profile', profile, 'add', `file:${PACKAGE}`], {
    cwd: home,
    // DSH needs a pnpm, and a checkout has one.
    env: { ...env, PATH: [process.env.PATH, join(PACKAGE, 'node_modules', '.bin')].join(delimiter) },
    cancelSignal: signal,
    all: true,
    reject: false,
  })
  if (failed) throw noHost(`Cohort could not be installed in ${home}.\n${clipStart(all ?? '', LOG_KEPT)}`)
}
