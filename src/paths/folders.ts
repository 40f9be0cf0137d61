import { realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { invalid } from '../contract/errors.ts'
import { isInside } from './confine.ts'

/** A folder as a person typed or pasted it, made absolute. It must exist. */
export function chosenFolder(typed: string): string {
  const unquoted = typed.replace(/^"(.*)"$/, '$1')
  const path = /^~(?:[\\/]|$)/.test(unquoted) ? join(homedir(), unquoted.slice(1)) : unquoted
  if (!isAbsolute(path)) throw invalid(`"${typed}" is not an absolute path.`, `“${typed}”不是绝对路径。`)
  requireFolder(path)
  return resolve(path)
}

export function requireFolder(path: string): void {
  if (path.includes('\0') || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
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
