// `fs.cp` gives up at a file that vanishes, at a socket, and at a name that isn't UTF-8. Agents' folders have all three.
import { constants } from 'node:fs'
import { copyFile, lstat, mkdir, readdir, readlink, symlink, utimes } from 'node:fs/promises'
import { dirname, resolve, sep } from 'node:path'
import { messageOf } from '../contract/errors.ts'

/** It was removed, or replaced by something of another kind, since it was listed. */
const VANISHED = new Set(['ENOENT', 'ENOTDIR', 'EISDIR', 'EINVAL'])
const FORBIDDEN = new Set(['EACCES', 'EPERM', 'EBUSY'])
const AT_ONCE = 16

/** Copies files, folders and links. Gives what the system wouldn't let it copy; any other failure, such as a full disk, throws. */
export async function copyTree(from: string, to: string, except: string[] = []): Promise<string[]> {
  const skipped = new Set(except.map((path) => resolve(from, path)))
  const leftOut: string[] = []
  const waiting: [Buffer, Buffer][] = [[Buffer.from(from), Buffer.from(to)]]

  async function copy(source: Buffer, target: Buffer): Promise<void> {
    if (skipped.has(source.toString())) return
    const stats = await lstat(source)
    if (stats.isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target)
    else if (stats.isFile()) {
      await copyFile(source, target, constants.COPYFILE_FICLONE)
      await utimes(target, stats.atime, stats.mtime)
    } else if (stats.isDirectory()) {
      await mkdir(target, { recursive: true, mode: stats.mode | 0o700 })
      for (const name of await readdir(source, 'buffer')) waiting.push([child(source, name), child(target, name)])
    }
  }

  async function tolerate(error: NodeJS.ErrnoException, source: Buffer, target: Buffer): Promise<void> {
    if (FORBIDDEN.has(error.code ?? '')) return void leftOut.push(`${source.toString()}: ${messageOf(error)}`)
    if (!VANISHED.has(error.code ?? '')) throw error
    // The same codes come from a backup's disk that has gone, or that refuses the name.
    await lstat(target.subarray(0, target.lastIndexOf(sep)))
    if (await lstat(source).catch(() => null)) leftOut.push(`${source.toString()}: ${messageOf(error)}`)
  }

  await mkdir(dirname(to), { recursive: true })
  while (waiting.length > 0) {
    const batch = waiting.splice(-AT_ONCE)
    const copies = batch.map((pair) => copy(...pair).catch((error: Error) => tolerate(error, ...pair)))
    // None may still be writing when the caller cleans up.
    await Promise.allSettled(copies)
    await Promise.all(copies)
  }
  return leftOut
}

/** For a source that nothing else writes, of which nothing may be missing. */
export async function copyWhole(from: string, to: string): Promise<void> {
  const leftOut = await copyTree(from, to)
  if (leftOut.length > 0) throw new Error(`Not all of ${from} could be copied.\n${leftOut.join('\n')}`)
}

function child(folder: Buffer, name: Buffer): Buffer {
  return Buffer.concat([folder, Buffer.from(sep), name])
}
