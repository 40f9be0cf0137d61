import { accessSync, chmodSync, constants, existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { CohortError, isStorageFull, messageOf } from '../contract/errors.ts'
import { Database } from './database.ts'
import { MIGRATIONS } from './schema.ts'

export const DATABASE_FILE = 'cohort.db'

export const OWNER_ONLY = 0o700

const SQLITE_BUSY = 5
/** SQLite's codes for a file that is whole, but that it can't get at: busy, read-only, a disk fault, not opened. */
const OUT_OF_REACH = [SQLITE_BUSY, 8, 10, 14]

/** Takes `dataRoot` for this process, and closes it to other users. The lock is the operating system's, so it ends with the process. */
export function lockDataRoot(dataRoot: string): () => void {
  requireWritable(dataRoot, () => {
    mkdirSync(dataRoot, { recursive: true })
    chmodSync(dataRoot, OWNER_ONLY)
  })
  const lock = new DatabaseSync(join(dataRoot, 'cohort.lock'))
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    if (sqliteCode(error) !== SQLITE_BUSY) throw error
    throw new CohortError(
      'unavailable',
      `Another DSH is using ${dataRoot}. Stop it, or give this profile a dataRoot of its own.`,
      `另一个 DSH 正在使用 ${dataRoot}。请先停止它，或为此配置设置单独的 dataRoot。`,
    )
  }
  return () => lock.close()
}

/** Opens the database at the newest schema. One that is damaged or from a newer Cohort is refused and not written. */
export function openDatabase(dataRoot: string, migrations = MIGRATIONS): Database {
  const file = join(dataRoot, DATABASE_FILE)
  requireWritable(dataRoot, () => {
    for (const path of [dataRoot, file, `${file}-wal`, `${file}-shm`].filter(existsSync))
      accessSync(path, constants.W_OK)
  })
  const version = existsSync(file) ? readVersion(file, migrations.length) : 0
  const connection = new DatabaseSync(file)
  try {
    connection.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON')
    if (version < migrations.length) migrate(connection, file, version, migrations)
  } catch (error) {
    connection.close()
    throw error
  }
  return new Database(connection)
}

/** The schema version of a database that this Cohort can use. */
export function readVersion(file: string, newest = MIGRATIONS.length): number {
  let version: number
  try {
    using connection = new DatabaseSync(file, { readOnly: true })
    version = Number(connection.prepare('PRAGMA user_version').get()?.user_version)
    // A full integrity check would make start-up grow with history; this reads the last page of every table.
    const tables = connection.prepare("SELECT name FROM pragma_table_list WHERE type = 'table' AND strict AND NOT wr")
    for (const { name } of tables.all()) connection.prepare(`SELECT max(rowid) FROM "${String(name)}"`).get()
  } catch (error) {
    if (isStorageFull(error) || OUT_OF_REACH.includes(sqliteCode(error))) throw error
    throw new CohortError(
      'unavailable',
      `${file} is damaged (${messageOf(error)}) and was left untouched. Restore a backup with "cohort restore".`,
      `${file} 已损坏（${messageOf(error)}），未作任何改动。请用 “cohort restore” 恢复备份。`,
    )
  }
  if (version > newest) {
    throw new CohortError(
      'unavailable',
      `${file} is from a newer Cohort (schema ${version}; this one knows ${newest}) and was left untouched. Update Cohort.`,
      `${file} 来自更新版本的 Cohort（结构版本 ${version}，当前支持 ${newest}），未作任何改动。请升级 Cohort。`,
    )
  }
  return version
}

function requireWritable(dataRoot: string, touch: () => void): void {
  try {
    touch()
  } catch (error) {
    if (!['EROFS', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error
    throw new CohortError(
      'unavailable',
      `${dataRoot} is read-only, so nothing could be saved. Your data is unharmed. Make the disk and the folder writable, and start DSH again.`,
      `${dataRoot} 是只读的，无法保存任何内容。你的数据完好无损。请让磁盘和该文件夹可写，然后重新启动 DSH。`,
    )
  }
}

function sqliteCode(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff
}

function migrate(connection: DatabaseSync, file: string, version: number, migrations: readonly string[]): void {
  if (version > 0) connection.prepare('VACUUM INTO ?').run(`${file}.v${version}-${Date.now()}.bak`)
  // On failure the caller closes the connection, which rolls this back.
  connection.exec(`BEGIN; ${migrations.slice(version).join(';')}; PRAGMA user_version = ${migrations.length}; COMMIT`)
}
