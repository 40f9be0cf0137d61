// One command's time with a host: the one that runs, or else one that is started for it.
import { once } from 'node:events'
import { constants } from 'node:os'
import { findDsh } from './dsh.ts'
import { startErrandHost, type ErrandHost } from './errand.ts'
import { note, showProgress } from './output.ts'
import { phraseOf } from '../../contract/errors.ts'
import { Remote, runningHosts, type Location } from './remote.ts'

export type Options = Location & { json?: boolean; group?: string }

export interface Session {
  remote: Remote
  json: boolean | undefined
  /** As given with `--group`. */
  group: string | undefined
  /** `borrowed` is one that another command has started for itself. */
  host: 'running' | 'own' | 'borrowed'
  /** Whether the person can be asked. */
  isInteractive: boolean
  interrupted: AbortSignal
  /** What is left to do after Ctrl-C, while the host is still there. */
  onInterrupt?: () => Promise<void>
}

/** `body` may give the exit status. */
export async function withHost(options: Options, body: (session: Session) => Promise<number | void>): Promise<void> {
  const interruption = new AbortController()
  const { signal: interrupted } = interruption
  const untilInterrupted = once(interrupted, 'abort').then(() => {})
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // After a second one nothing is waited for. A host of its own then ends by itself.
    const status = 128 + constants.signals[name]
    process.on(name, () => (interrupted.aborted ? process.exit(status) : interruption.abort(status)))
  }
  const running = options.url ? null : runningHosts(options)
  let own: ErrandHost | undefined
  try {
    if (running?.length === 0) {
      showProgress('Starting DSH for this command…')
      own = await startErrandHost(findDsh(options), interrupted)
    }
    const { json, group } = options
    const session: Session = {
      remote: new Remote(own ? { url: own.url } : options),
      json,
      group,
      host: own ? 'own' : running?.some(({ isOnErrand }) => isOnErrand) ? 'borrowed' : 'running',
      isInteractive: !json && [process.stdin, process.stdout, process.stderr].every(({ isTTY }) => isTTY),
      interrupted,
    }
    interrupted.throwIfAborted()
    process.exitCode = (await Promise.race([untilInterrupted, body(session)])) ?? undefined
    if (interrupted.aborted) await session.onInterrupt?.().catch((error: unknown) => note(phraseOf(error).en))
  } finally {
    showProgress('')
    await own?.stop()
    if (interrupted.aborted) process.exit(interrupted.reason as number)
  }
}
