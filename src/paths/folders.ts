import { realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { invalid } from '../contract/errors.ts'
import { isInside } from './confine.ts'

/** Quotes of any kind, and the invisible marks that Windows copies along with a path. */
const QUOTED = /^["'`“”‘’＂＇「『«](.*)["'`“”‘’＂＇」』»]$/s
const DIRECTION_MARKS = /[\u200e\u200f\u202a-\u202e]/g

/** A path as a person typed or pasted it, made absolute. Only with a `base` may it be relative. */
export function typedPath(typed: string, base?: string): string {
  const bare = typed.replace(DIRECTION_MARKS, '').trim().replace(QUOTED, '$1').trim()
  const path = bare.startsWith('file:///') ? fileURLToPath(bare) : bare.replace(/^[~～](?=[\\/]|$)/, homedir)
  if (isAbsolute(path) || base !== undefined) return resolve(base ?? '', path)
  const example = join(homedir(), 'project')
  throw invalid(
    `"${bare}" doesn't say where the folder is. Give its full path, such as ${example}.`,
    `无法确定“${bare}”的位置。请填写完整路径，例如 ${example}。`,
  )
}

/** A typed folder, which must exist. */
export function chosenFolder(typed: string): string {
  const path = typedPath(typed)
  requireFolder(path)
  return path
}

export function requireFolder(path: string): void {
  const found = path.includes('\0') ? undefined : statSync(path, { throwIfNoEntry: false })
  if (found && !found.isDirectory()) throw invalid(`${path} is a file, not a folder.`, `${path} 是文件，而不是文件夹。`)
  if (!found) {
    throw invalid(
      `The folder ${path} doesn't exist. Create it or choose another.`,
      `文件夹 ${path} 不存在。请先创建，或另选一个。`,
    )
  }
}

/** The path with links resolved. A folder that has gone keeps its name, and fails where it is used. */
export function realFolder(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return path
  }
}

/** A folder and its subfolders count as one workspace. */
export function overlaps(a: string, b: string): boolean {
  return isInside(a, b) || isInside(b, a)
}
