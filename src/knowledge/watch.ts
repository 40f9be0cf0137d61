import { once } from 'node:events'
import { lstat } from 'node:fs/promises'
import { basename, join, relative, sep } from 'node:path'
import { watch } from 'chokidar'
import pLimit from 'p-limit'
import { messageOf } from '../contract/errors.ts'
import type { Database } from '../store/database.ts'
import { dropIfUnused, indexFile } from './documents.ts'

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules'])
/** The watcher drops a change that follows another this closely, so each file is looked at once more. */
const SECOND_LOOK_MS = 200

/** Keeps a folder's rows in step with the disk. The result waits until every change seen so far is indexed. */
export function watchFolder(db: Database, folder: string): () => Promise<{ problem: string | null }> {
  const queue = pLimit(1)
  let problem: string | null = null
  const fail = (error: unknown): void => void (problem = messageOf(error))
  const look = (path: string): void => void queue(() => refresh(db, folder, path)).catch(fail)
  const watcher = watch(folder, {
    followSymlinks: false,
    ignored: (path) => path !== folder && SKIPPED_FOLDERS.has(basename(path)),
  })
  let scanned = false
  watcher.on('error', fail).on('all', (event, file) => {
    if (event === 'addDir' || event === 'unlinkDir') return
    const path = relative(folder, file).replaceAll(sep, '/')
    look(path)
    if (scanned) setTimeout(look, SECOND_LOOK_MS, path)
  })
  // What was deleted while nothing watched.
  for (const { path } of db.all<{ path: string }>('SELECT path FROM files WHERE folder = ?', folder)) look(path)
  const ready = once(watcher, 'ready').then(() => (scanned = true), fail)
  return async () => {
    await ready
    return queue(() => ({ problem }))
  }
}

async function refresh(db: Database, folder: string, path: string): Promise<void> {
  const file = join(folder, path)
  const stats = await lstat(file).catch(() => null)
  const stamp = stats?.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined
  const known = db.get<{ stamp: string; document: string | null }>(
    'SELECT stamp, document FROM files WHERE folder = ? AND path = ?',
    folder,
    path,
  )
  if (known?.stamp === stamp) return
  const [document, error] = stamp
    ? await indexFile(db, file, path).then(
        (id) => [id, null],
        (failure: unknown) => [null, messageOf(failure)],
      )
    : []
  db.transact(() => {
    db.run('DELETE FROM files WHERE folder = ? AND path = ?', folder, path)
    if (stamp) db.run('INSERT INTO files VALUES (?, ?, ?, ?, ?)', folder, path, stamp, document ?? null, error ?? null)
    if (known?.document) dropIfUnused(db, known.document)
  })
}
