// Uploads are shared by content, so one goes only when nothing refers to it. Whatever can refer to one is asked here.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { StoredFile } from '../../contract/fields.ts'
import { alone } from '../base/alone.ts'
import type { Context } from '../base/context.ts'
import { uploadPath } from './uploads.ts'

/** Only the browser knows of an attachment in a message that is still being written. */
const UNSENT_KEPT_MS = 7 * 24 * 3_600_000

const IN_USE = `
  SELECT hash, name FROM libraryFiles
  UNION SELECT settings ->> 'avatar', 'avatar.png' FROM agents WHERE settings ->> 'avatar' IS NOT NULL
  UNION SELECT value ->> 'hash', value ->> 'name' FROM messages, json_each(attachments) WHERE attachments <> '[]'`

export function deleteIfUnused(team: Context, files: StoredFile[]): void {
  deleteUnused(
    team,
    files.map((file) => uploadPath(team.config.dataRoot, file)),
  )
}

/** What was uploaded and never used, or let go of just before a crash. */
export function deleteAbandonedUploads(team: Context): void {
  const root = join(team.config.dataRoot, 'files')
  if (!existsSync(root)) return
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.parentPath !== root)
    .map(({ parentPath, name }) => join(parentPath, name))
  deleteUnused(team, paths, (path) => statSync(path).mtimeMs < team.clock.now() - UNSENT_KEPT_MS)
}

/** Synchronous, so that nothing can come to refer to a file between the question and the deletion. */
function deleteUnused(team: Context, paths: string[], isDue: (path: string) => boolean = () => true): void {
  // On Windows and macOS, names that differ in case or in how an accent is written are one file.
  const keyOf = (path: string): string => path.normalize().toLowerCase()
  const inUse = new Set(team.db.all<StoredFile>(IN_USE).map((file) => keyOf(uploadPath(team.config.dataRoot, file))))
  for (const path of paths) {
    if (inUse.has(keyOf(path)) || !existsSync(path) || !isDue(path)) continue
    alone(team, () => {
      rmSync(path)
      if (readdirSync(dirname(path)).length === 0) rmSync(dirname(path), { recursive: true })
    })
  }
}
