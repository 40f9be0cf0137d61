// Most repositories name no program, and their files show that without a process. Wherever this is unsure, git is asked.
import { closeSync, constants, existsSync, lstatSync, openSync, readFileSync, statSync } from 'node:fs'
import { dirname, sep } from 'node:path'
import { realFolder } from '../paths/folders.ts'

/** git has no way to write these names but letter for letter. An `include` leads to files that aren't read here. */
const SUSPECT = /filter|driver|gpg|mergeoptions|include/i
/** What git writes in a linked worktree's `commondir`. */
const TWO_UP = '../..\n'
const BYTES_MAX = 65_536

/** True only if no configuration that a member can write names a program for git in `cwd`, or with that `GIT_DIR`. */
export function namesNoProgram(cwd: string, gitDir: string | undefined): boolean {
  try {
    return gitDir === undefined ? isPlainFrom(realFolder(cwd)) : isPlain(gitDir)
  } catch {
    return false
  }
}

/** git passes over a repository that is damaged, so every one that it could come to is read. */
function isPlainFrom(folder: string): boolean {
  const own = `${folder}${sep}.git`
  if (existsSync(own) && !isPlain(own)) return false
  // A `HEAD` can be a link to a branch that isn't there yet.
  if (lstatSync(`${folder}${sep}HEAD`, { throwIfNoEntry: false }) && !isPlain(folder)) return false
  return dirname(folder) === folder || isPlainFrom(dirname(folder))
}

/** Paths are not tidied, since `..` after a link has to lead where it does for git. */
function isPlain(gitDir: string): boolean {
  const common = textOf(`${gitDir}${sep}commondir`)
  if (!statSync(gitDir).isDirectory() || (common !== null && common !== TWO_UP)) return false
  const files = [common === null ? ['config'] : ['..', '..', 'config'], ['config.worktree']]
  return files.every((file) => !SUSPECT.test(textOf([gitDir, ...file].join(sep)) ?? ''))
}

function textOf(file: string): string | null {
  const found = statSync(file, { throwIfNoEntry: false })
  if (!found) return null
  if (!found.isFile() || found.size > BYTES_MAX) throw new Error(`${file} is for git to read.`)
  // It may have become a pipe since, which must not stop the process.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK)
  try {
    return readFileSync(descriptor, 'latin1')
  } finally {
    closeSync(descriptor)
  }
}
