import { existsSync } from 'node:fs'
import { cp, mkdir, readdir, rename, rm } from 'node:fs/promises'
import { isAbsolute, join, resolve } from 'node:path'
import { backup } from 'node:sqlite'
import { invalid } from '../contract/errors.ts'
import { isInside } from '../team/files/confine.ts'
import type { Database } from './database.ts'
import { DATABASE_FILE, lockDataRoot, OWNER_ONLY, readVersion } from './open.ts'

/** The knowledge index is rebuilt, and snapshots and worktrees belong to folders that a backup doesn't hold. */
const ASSET_FOLDERS = ['agents', 'files', 'permission-recovery']

/** The folder appears under its name only once it is whole. */
export async function createBackup(db: Database, dataRoot: string, destination: string): Promise<string> {
  if (!isAbsolute(destination))
    throw invalid(`"${destination}" is not an absolute path.`, `“${destination}”不是绝对路径。`)
  const folder = resolve(destination)
  if (existsSync(folder))
    throw invalid(`${folder} already exists. Name a new folder.`, `${folder} 已存在，请指定一个新文件夹。`)
  if (isInside(dataRoot, folder))
    throw invalid(`A backup can't be inside ${dataRoot}.`, `备份不能放在 ${dataRoot} 之内。`)
  const partial = `${folder}.${Date.now()}.partial`
  try {
    await mkdir(partial, { recursive: true, mode: OWNER_ONLY })
    // Assets are copied second: all that the database's copy refers to is then on disk.
    await backup(db.connection, join(partial, DATABASE_FILE))
    await copyAssets(dataRoot, partial)
    await rename(partial, folder)
    return folder
  } finally {
    await rm(partial, { recursive: true, force: true })
  }
}

/** Needs DSH to be stopped. What was there is moved aside, to the folder that is returned. */
export async function restoreBackup(source: string, dataRoot: string): Promise<string> {
  if (!existsSync(join(source, DATABASE_FILE)))
    throw invalid(`${source} is not a Cohort backup: it has no ${DATABASE_FILE}.`)
  readVersion(join(source, DATABASE_FILE))
  const unlock = lockDataRoot(dataRoot)
  try {
    const stamp = Date.now()
    const [incoming, replaced] = [join(dataRoot, `restoring-${stamp}`), join(dataRoot, `replaced-${stamp}`)]
    await cp(join(source, DATABASE_FILE), join(incoming, DATABASE_FILE))
    await copyAssets(source, incoming)
    await mkdir(replaced)
    for (const name of [DATABASE_FILE, `${DATABASE_FILE}-wal`, `${DATABASE_FILE}-shm`, ...ASSET_FOLDERS]) {
      if (existsSync(join(dataRoot, name))) await rename(join(dataRoot, name), join(replaced, name))
    }
    for (const name of await readdir(incoming)) await rename(join(incoming, name), join(dataRoot, name))
    await rm(incoming, { recursive: true })
    return replaced
  } finally {
    unlock()
  }
}

async function copyAssets(from: string, to: string): Promise<void> {
  for (const name of ASSET_FOLDERS.filter((folder) => existsSync(join(from, folder)))) {
    await cp(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true })
  }
}
