// Finding and ending all the processes of a command, by a mark that each of them inherits.
import { spawn, spawnSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import type { SpawnSpec } from './types.ts'

export interface Marking {
  apply(spec: SpawnSpec, mark: string): SpawnSpec
  /** A shell command that prints what to kill for the mark `$1`. */
  list: string
}

/**
 * Linux has ignored the limit on file locks since 2.4, but still hands it down and shows it. Unlike a variable, a
 * process group or a parent, it survives `env -i`, `setsid` and a double fork.
 */
export const BY_LIMIT: Marking = {
  apply: (spec, mark) => ({ ...spec, argv: ['prlimit', `--locks=${mark}:`, '--', ...spec.argv] }),
  list: 'grep -ls "^Max file locks  *$1 " /proc/[0-9]*/limits | cut -d/ -f3',
}

/**
 * Kills the process group of whatever shows the variable. macOS may not show the variables of its own programs, so a
 * shell with the mark among its arguments leads the group. A terminal's prompt wouldn't pass through that shell.
 */
export const BY_VARIABLE: Marking = {
  apply: (spec, mark) => ({
    ...spec,
    argv: spec.rows ? spec.argv : ['/bin/sh', '-c', '"$@"; exit $?', `COHORT_COMMAND=${mark}`, ...spec.argv],
    env: { ...spec.env, COHORT_COMMAND: mark },
  }),
  list: `ps axeww -o pgid= -o command= | grep "[C]OHORT_COMMAND=$1" | awk '$1 > 1 { print -$1 }'`,
}

export function newMark(): string {
  return String(randomInt(10 ** 13, 10 ** 14))
}

/** On Windows, DSH's sandbox puts each command in a job that ends with it. */
export function findMarking(): Marking | null {
  if (process.platform === 'win32') return null
  const [program = '', ...args] = BY_LIMIT.apply({ argv: ['cat', '/proc/self/limits'], cwd: '/' }, newMark()).argv
  return markIn(spawnSync(program, args, { encoding: 'utf8' }).stdout ?? '') ? BY_LIMIT : BY_VARIABLE
}

/**
 * Starts a shell that kills the marked processes once its input closes, which the host's death does too, whatever
 * killed it. The result closes that input, and waits until they are gone.
 */
export function startReaper({ list }: Marking, mark: string): () => Promise<void> {
  // A process may fork between the listing and the kill. A zombie stays listed, so it stops when nothing changes.
  const script = `read _; last=; while now=$(${list}); [ "$now" != "$last" ]; do kill -s KILL -- $now; last=$now; done`
  const reaper = spawn('/bin/sh', ['-c', script, 'cohort-reaper', mark], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  const failure = once(reaper, 'exit').then(
    () => undefined,
    (error: Error) => error,
  )
  return async () => {
    reaper.stdin?.destroy()
    const error = await failure
    if (error) throw error
  }
}

/** On Linux: the processes that carry one of these marks or descend from one that does, each with its mark. */
export function markedProcesses(marks: { has(mark: string): boolean }): Map<string, string> {
  const born = statusOf('self').born
  const parents = new Map<string, string>()
  const carried = new Map<string, string>()
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const status = statusOf(pid)
    if (!(status.born > born)) continue
    parents.set(pid, status.parent)
    const mark = markIn(readProc(`${pid}/limits`))
    if (mark && marks.has(mark)) carried.set(pid, mark)
  }
  const markOf = (pid: string | undefined): string | undefined => pid && (carried.get(pid) ?? markOf(parents.get(pid)))
  return new Map(parents.keys().flatMap((pid) => [markOf(pid) ?? []].flat().map((mark) => [pid, mark] as const)))
}

/** Empty for a process that has gone. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1')
  } catch {
    return ''
  }
}

function statusOf(pid: string): { parent: string; born: number } {
  const text = readProc(`${pid}/stat`)
  // The name before these fields may hold anything.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ')
  return { parent: fields[1] ?? '', born: Number(fields[19]) }
}

function markIn(limits: string): string | undefined {
  return /^Max file locks +(\d+)/m.exec(limits)?.[1]
}
