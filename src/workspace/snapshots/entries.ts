// What a snapshot knows of one path. Paths are relative, use `/`, and hold one character per byte of the name.
import { isUtf8 } from 'node:buffer'
import { constants, lstatSync } from 'node:fs'
import { sep } from 'node:path'
import { setImmediate as nextTick } from 'node:timers/promises'

export interface Stamp {
  mode: number
  size: number
  mtimeMs: number
  ctimeMs: number
  ino: number
  birthtimeMs: number
}

export interface Entry extends Stamp {
  /** The ids of its content's pieces; empty for a folder whose entries are known. Null where no copy is kept. */
  chunks: string[] | null
  ignored: boolean
  /** It was read so soon after a write that another write could leave the same stamp. */
  racy?: boolean
}

export interface Difference {
  path: string
  before: Entry | null
  after: Entry | null
  /** Of a git directory that was removed: what was put in its place. */
  successor?: Entry | null
}

const NOT_ASCII = /[\x80-\xff]/

const kindOf = ({ mode }: Stamp): number => mode & constants.S_IFMT
export const isFolder = (stamp: Stamp | null | undefined): boolean => !!stamp && kindOf(stamp) === constants.S_IFDIR
export const isLink = (stamp: Stamp): boolean => kindOf(stamp) === constants.S_IFLNK
export const hasContent = (stamp: Stamp): boolean => kindOf(stamp) === constants.S_IFREG || isLink(stamp)

export function toEntry(stamp: Stamp, chunks: string[] | null, ignored: boolean): Entry {
  const { mode, size, mtimeMs, ctimeMs, ino, birthtimeMs } = stamp
  return { mode, size, mtimeMs, ctimeMs, ino, birthtimeMs, chunks, ignored }
}

export function sameStamp(a: Stamp, b: Stamp): boolean {
  return a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino && a.mode === b.mode
}

/** Whether it is the very same file or folder. Where a disk keeps no time of birth, Node gives that of the last change. */
export function sameIdentity(known: Stamp, now: Stamp): boolean {
  return known.ino === now.ino && (known.birthtimeMs === now.birthtimeMs || known.birthtimeMs === known.ctimeMs)
}

export function sameVersion(a: Entry | null, b: Entry | null): boolean {
  if (!a || !b) return a === b
  if (a.mode !== b.mode) return false
  return isFolder(a) || (a.chunks && b.chunks ? a.chunks.join() === b.chunks.join() : sameStamp(a, b))
}

export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name)
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')))
export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

/** The outermost `.git` that a path is, or lies in. */
export const gitDirectoryOf = (path: string): string | undefined => /^(?:.*?\/)??\.git(?=\/|$)/s.exec(path)?.[0]

/** The folders that lead to a path, outermost first, without the workspace itself. */
export function ancestorsOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index))
}

export const toBytes = (text: string): string => Buffer.from(text).toString('latin1')

/** Bytes that aren't UTF-8 are shown as `\xNN`. */
export function shown(path: string): string {
  const bytes = Buffer.from(path, 'latin1')
  return isUtf8(bytes)
    ? bytes.toString()
    : path.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`)
}

export function onDisk(workspace: string, path: string): string | Buffer {
  const root = workspace.endsWith(sep) ? workspace : workspace + sep
  return NOT_ASCII.test(path) ? Buffer.from(toBytes(root) + path, 'latin1') : root + path
}

/** Null if nothing can be seen there. */
export function stampAt(workspace: string, path: string): Stamp | null {
  try {
    return lstatSync(onDisk(workspace, path), { throwIfNoEntry: false }) ?? null
  } catch {
    return null
  }
}

/** Files are handled synchronously, which is several times faster. Awaiting this between them lets the host go on. */
export function createPacer(): () => Promise<void> | undefined {
  let since = performance.now()
  return () => (performance.now() - since < 10 ? undefined : nextTick().then(() => void (since = performance.now())))
}
