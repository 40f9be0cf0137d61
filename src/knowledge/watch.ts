import { once } from 'node:events'
import { lstat } from 'node:fs/promises'
import { join, relative, resolve, sep } from 'node:path'
import { watch } from 'chokidar'
import pLimit from 'p-limit'
import { messageOf } from '../contract/errors.ts'
import type { Database } from '../store/database.ts'
import { dropIfUnused, indexFile } from './documents.ts'
import { Exclusions } from './exclusions.ts'

/** The watcher drops a change that follows another this closely, so each file is looked at once more. */
const SECOND_LOOK_MS = 200

interface Watch {
  exclusions: Exclusions
  caughtUp(): Promise<{ problem: string | null }>
  close(): Promise<void>
}

/** Keeps a folder's rows in step with the disk. The result waits until every change seen so far is indexed. */
export function watchFolder(db: Database, folder: string, closed: string[]): Watch['caughtUp'] {
  const inTurn = pLimit(1)
  let current: Watch | undefined
  return () =>
    inTurn(async () => {
      // New rules can hide or uncover anything, and some are outside the folder, where nothing watches.
      if (!current || current.exclusions.isOutdated) {
        await current?.close()
        current = startWatch(db, folder, await Exclusions.of(folder, closed))
      }
      return current.caughtUp()
    })
}

function startWatch(db: Database, folder: string, exclusions: Exclusions): Watch {
  const queue = pLimit(1)
  let isClosed = false
  let problem = exclusions.has(folder, true) ? 'the whole folder is ignored by its repository, or private.' : null
  const fail = (error: unknown): void => void (problem = messageOf(error))
  const look = (path: string): void =>
    void queue(() => (isClosed ? undefined : refresh(db, folder, path, exclusions))).catch(fail)
  const watcher = watch(folder, {
    followSymlinks: false,
    ignored: (path, stats) =>
      resolve(path) !== folder && stats !== undefined && exclusions.has(resolve(path), stats.isDirectory()),
  })
  let scanned = false
  watcher.on('error', fail).on('all', (event, file) => {
    if (event === 'addDir' || event === 'unlinkDir') return
    const path = relative(folder, file).replaceAll(sep, '/')
    look(path)
    if (scanned) setTimeout(look, SECOND_LOOK_MS, path)
  })
  // What was deleted or came to be ignored while nothing watched.
  for (const { path } of db.all<{ path: string }>('SELECT path FROM files WHERE folder = ?', folder)) look(path)
  const ready = once(watcher, 'ready').then(() => (scanned = true), fail)
  return {
    exclusions,
    async caughtUp() {
      await ready
      return queue(() => ({ problem }))
    },
    async close() {
      isClosed = true
      await Promise.all([watcher.close(), queue(() => {})])
    },
  }
}

async function refresh(db: Database, folder: string, path: string, exclusions: Exclusions): Promise<void> {
  const file = join(folder, path)
  const stats = exclusions.has(file) ? null : await lstat(file).catch(() => null)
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
