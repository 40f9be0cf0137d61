import { existsSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { backup } from 'node:sqlite'
import { invalid } from '../contract/errors.ts'
import { isInside } from '../paths/confine.ts'
import { realFolder, typedPath } from '../paths/folders.ts'
import type { Database } from '../store/database.ts'
import { DATABASE_FILE, OWNER_ONLY } from '../store/open.ts'
import { copyTree } from './copy.ts'
import type { Backups, SessionLogs } from './port.ts'
import { saveWorktrees } from './worktrees.ts'

/** The knowledge index is rebuilt, and snapshots describe folders that a backup doesn't hold. */
export const ASSET_FOLDERS = ['agents', 'files', 'permission-recovery']
export const DSH_FOLDER = 'dsh'

/** The folder appears under its name only once it is whole. */
export async function createBackup(
  db: Database,
  dataRoot: string,
  logs: SessionLogs,
  destination: string,
): ReturnType<Backups['create']> {
  const path = typedPath(destination)
  if (existsSync(path))
    throw invalid(`${path} already exists. Name a new folder.`, `${path} 已存在，请指定一个新文件夹。`)
  if (isInside(dataRoot, path))
    throw invalid(`A backup can't be inside ${dataRoot}.`, `备份不能放在 ${dataRoot} 之内。`)
  const partial = `${path}.${Date.now()}.partial`
  const column = (sql: string): string[] => db.all<{ value: string }>(sql).map(({ value }) => value)
  await mkdir(dirname(path), { recursive: true })
  await mkdir(partial, { mode: OWNER_ONLY })
  try {
    // The rest is copied second: all that the database's copy refers to is then on disk.
    await backup(db.connection, join(partial, DATABASE_FILE))
    const repositories = column('SELECT DISTINCT repository AS value FROM works WHERE repository IS NOT NULL')
    const leftOut = [
      await logs.save(column('SELECT id AS value FROM sessions'), join(partial, DSH_FOLDER)),
      await saveWorktrees(repositories, dataRoot, partial),
    ]
    for (const name of ASSET_FOLDERS)
      leftOut.push(await copyTree(realFolder(join(dataRoot, name)), join(partial, name)))
    await rename(partial, path)
    return { path, leftOut: leftOut.flat() }
  } finally {
    await rm(partial, { recursive: true, force: true })
  }
}
