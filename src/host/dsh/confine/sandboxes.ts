// Tightens the command line that DSH has made for its sandbox, in that sandbox's own terms.
import { spawnSync } from 'node:child_process'
import { readdirSync, type Dirent } from 'node:fs'
import { basename, join } from 'node:path'
import { isInside } from '../../../workspace/closed-folders.ts'

export type SandboxName = 'bubblewrap' | 'Landlock' | 'Seatbelt' | 'Windows ACL'

/** All paths are real, and exist. */
export interface Walls {
  closed: string[]
  /** In the closed folders. A command shouldn't even find that they exist. */
  hidden: string[]
  readable: string[]
  writable: string[]
  hostPort: number | undefined
}

/** With these, root could unmount what covers a folder, or get at it from underneath. */
const ROOT_POWERS = ['SYS_ADMIN', 'SYS_PTRACE', 'SYS_MODULE', 'SYS_RAWIO', 'DAC_READ_SEARCH', 'MKNOD']

/** Root could also read another process's variables through Landlock. It keeps what builds need. */
const AS_MODEST_ROOT = [
  'setpriv',
  '--inh-caps=-all',
  '--bounding-set=-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+net_bind_service',
  '--',
]
const isRoot = process.getuid?.() === 0
let canBeModest: boolean | undefined

/** Whether a command under Landlock would have all of root's powers. */
export function keepsRootPowers(): boolean {
  return isRoot && !(canBeModest ??= spawnSync('setpriv', [...AS_MODEST_ROOT.slice(1), 'true']).status === 0)
}

/** `runner` is the command line up to the `--` before the command. */
export function sandboxOf(runner: string[]): SandboxName | undefined {
  if (runner.includes('--ro-bind')) return 'bubblewrap'
  if (runner[1] === '--ro') return 'Landlock'
  if (basename(runner[0] ?? '') === 'sandbox-exec' && runner[1] === '-p') return 'Seatbelt'
  return runner.includes('--workspace') && runner.includes('--temp') ? 'Windows ACL' : undefined
}

export function tighten(runner: string[], walls: Walls): string[] {
  switch (sandboxOf(runner)) {
    case 'bubblewrap':
      return tightenBubblewrap(runner, walls)
    case 'Landlock':
      return tightenLandlock(runner, walls)
    case 'Seatbelt':
      return tightenSeatbelt(runner, walls)
    default:
      return runner
  }
}

/** A later mount covers an earlier one. In a process namespace of its own, a command takes its children with it. */
function tightenBubblewrap(runner: string[], { closed, readable, writable }: Walls): string[] {
  return [
    ...runner,
    '--unshare-pid',
    ...(isRoot ? ROOT_POWERS.flatMap((power) => ['--cap-drop', `CAP_${power}`]) : []),
    ...closed.flatMap((path) => ['--tmpfs', path]),
    ...readable.flatMap((path) => ['--ro-bind-try', path, path]),
    ...writable.flatMap((path) => ['--bind', path, path]),
    ...closed.flatMap((path) => ['--remount-ro', path]),
  ]
}

/** Landlock can only allow, so a grant that holds a closed folder is replaced by grants of all that is beside it. */
function tightenLandlock([launcher = '', ...grants]: string[], { closed, readable, writable }: Walls): string[] {
  const holdsClosed = (path: string): boolean => closed.some((folder) => isInside(path, folder))
  const beside = (path: string): string[] => {
    if (!holdsClosed(path)) return [path]
    // The temporary folder changes too fast to list, and one entry that has gone stops the launcher.
    if (closed.includes(path) || path === '/tmp') return []
    // A link's target has a grant of its own, or must not get one.
    return entriesOf(path).flatMap((entry) => (entry.isSymbolicLink() ? [] : beside(join(path, entry.name))))
  }
  const granted = (flag: string, more: string[]): string[] =>
    [...grants.filter((_, index) => grants[index - 1] === flag).flatMap(beside), ...more].flatMap((path) => [
      flag,
      path,
    ])
  return [
    ...(isRoot && !keepsRootPowers() ? AS_MODEST_ROOT : []),
    launcher,
    ...granted('--ro', readable),
    ...granted('--rw', writable),
  ]
}

function entriesOf(folder: string): Dirent[] {
  try {
    // A name that is not UTF-8 can't be passed on.
    return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.includes('\uFFFD'))
  } catch {
    return []
  }
}

/** The last rule that matches wins. Metadata stays readable, since finding one's own folder needs that of its parents. */
function tightenSeatbelt([program = '', flag = '', profile]: string[], walls: Walls): string[] {
  const subpath = (path: string): string => `(subpath "${path.replaceAll(/["\\]/g, '\\$&')}")`
  const deny = (operation: string, open: string[]): string[] =>
    walls.closed.map(
      (folder) =>
        `(deny ${operation} (require-all ${[subpath(folder), ...open.map((path) => `(require-not ${subpath(path)})`)].join(' ')}))`,
    )
  const rules = [
    profile,
    ...walls.writable.map((path) => `(allow file-write* ${subpath(path)})`),
    ...deny('file-read-data', [...walls.readable, ...walls.writable]),
    ...walls.hidden
      .filter((path) => !walls.readable.some((open) => isInside(path, open)))
      .map((path) => `(deny file-read-metadata ${subpath(path)})`),
    ...deny('file-write*', walls.writable),
    ...(walls.hostPort ? [`(deny network-outbound (remote ip "localhost:${walls.hostPort}"))`] : []),
  ]
  return [program, flag, rules.join(' ')]
}
