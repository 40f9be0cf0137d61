// The snapshots of all workspaces, in a database of their own: contents, what was last seen, and who changed what.
import { hash } from 'node:crypto'
import { closeSync, constants, existsSync, mkdirSync, openSync, readlinkSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { MIB } from '../../contract/fields.ts'
import { SNAPSHOTS_KEPT_MS } from '../../contract/undo.ts'
import { Database } from '../../store/database.ts'
import {
  ancestorsOf,
  createPacer,
  gitDirectoryOf,
  isFolder,
  isLink,
  nameOf,
  onDisk,
  parentOf,
  sameStamp,
  sameVersion,
  toEntry,
  type Difference,
  type Entry,
  type Stamp,
} from './entries.ts'
import type { Head } from './repositories.ts'

const DAY_MS = 86_400_000
const UNSAVED_BYTES_MAX = 2 * MIB

const SCHEMA = `
  PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
  PRAGMA journal_size_limit = ${8 * MIB};
  CREATE TABLE IF NOT EXISTS chunks (id TEXT PRIMARY KEY, usedAt INTEGER NOT NULL, bytes BLOB NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS workspaces (path TEXT PRIMARY KEY, heads TEXT NOT NULL, seenAt INTEGER NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS folders (
    workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE, path TEXT NOT NULL, entries TEXT NOT NULL,
    PRIMARY KEY (workspace, path)
  ) STRICT;
  CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY, moves TEXT NOT NULL, undone TEXT, createdAt INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE IF NOT EXISTS changes (
    runId TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, path TEXT NOT NULL, change TEXT NOT NULL,
    PRIMARY KEY (runId, path)
  ) STRICT;
  CREATE TABLE IF NOT EXISTS watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, runId TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    workspace TEXT NOT NULL, file TEXT
  ) STRICT;`

export type Folder = Map<string, Entry>

export interface Snapshot {
  folders: Map<string, Folder>
  /** By the folder that each repository's files start at. */
  heads: Map<string, Head>
}

export function entryAt({ folders }: Snapshot, path: string): Entry | null {
  return folders.get(parentOf(path))?.get(nameOf(path)) ?? null
}

export interface Change extends Difference {
  byCommand: boolean
  /** Only a background job was running, so it may be the person's. */
  unsure?: boolean
  /** What the run had done to the file before someone else changed it. */
  earlier?: Difference[]
}

export interface Position extends Head {
  /** Git's index, where it lies in the workspace. */
  index: Entry | null
}

export interface HeadMove {
  root: string
  before: Position
  after: Position
  /** After a switch: the files that differ between the two commits though the run left them as they were. */
  carried?: [path: string, entry: Entry | null][]
}

export interface Watch {
  id: number
  runId: string
  /** A file and the folders that lead to it, as they were. The others watch the whole workspace. */
  scope: [path: string, entry: Entry | null][] | 'command' | 'jobs'
}

export class SnapshotStore {
  private readonly file: string
  private readonly db: Database
  private readonly unsaved = new Map<string, Buffer>()
  private unsavedBytes = 0

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    this.file = join(folder, 'snapshots.db')
    const connection = new DatabaseSync(this.file)
    try {
      connection.exec(SCHEMA)
    } catch (error) {
      connection.close()
      throw error
    }
    this.db = new Database(connection)
  }

  close(): void {
    this.db.close()
  }

  /** Commits `body` together with the contents that it may refer to. */
  transact<Value>(body: () => Value): Value {
    const now = Date.now()
    const value = this.db.transact(() => {
      for (const [id, bytes] of this.unsaved) {
        this.db.run(
          'INSERT INTO chunks VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET usedAt = ?2 WHERE usedAt < ?4',
          id,
          now,
          bytes,
          now - DAY_MS / 2,
        )
      }
      return body()
    })
    this.unsaved.clear()
    this.unsavedBytes = 0
    return value
  }

  /** Reads a file or a link, keeping a copy unless it is only to be compared. One that can't be read has no chunks. */
  async read(workspace: string, path: string, stamp: Stamp, purpose: 'keep' | 'compare'): Promise<Entry> {
    // A time in whole seconds comes from a file system that counts in steps of up to two.
    const racy = Date.now() - Math.max(stamp.ctimeMs, stamp.mtimeMs) < (stamp.mtimeMs % 1000 === 0 ? 2500 : 50)
    const chunks: string[] = []
    const pace = createPacer()
    for (const piece of piecesOf(onDisk(workspace, path), stamp)) {
      if (!piece) return toEntry(stamp, null, false)
      chunks.push(purpose === 'keep' ? this.keep(piece) : idOf(piece))
      await pace()
    }
    return { ...toEntry(stamp, chunks, false), ...(racy && { racy }) }
  }

  keepContent(content: Buffer): string[] {
    return Array.from({ length: Math.ceil(content.length / MIB) }, (_, index) =>
      this.keep(content.subarray(index * MIB, (index + 1) * MIB)),
    )
  }

  *contentOf(chunks: string[]): Generator<Uint8Array> {
    for (const id of chunks) {
      const row = this.db.get<{ bytes: Uint8Array }>('SELECT bytes FROM chunks WHERE id = ?', id)
      if (!row) throw new Error('A piece of a snapshot is missing.')
      yield row.bytes
    }
  }

  async load(workspace: string): Promise<Snapshot> {
    const pace = createPacer()
    const folders = new Map<string, Folder>()
    const sql = 'SELECT path, entries FROM folders WHERE workspace = ?'
    const heads = this.db.get<{ heads: string }>(
      'UPDATE workspaces SET seenAt = ? WHERE path = ? RETURNING heads',
      Date.now(),
      workspace,
    )?.heads
    for (const { path, entries } of this.db.all<{ path: string; entries: string }>(sql, workspace)) {
      folders.set(path, new Map(JSON.parse(entries) as [string, Entry][]))
      await pace()
    }
    return { folders, heads: new Map(JSON.parse(heads ?? '[]') as [string, Head][]) }
  }

  /** A folder that hasn't changed is the same object in both snapshots. */
  save(workspace: string, last: Snapshot, { folders, heads }: Snapshot): void {
    this.db.run(
      'INSERT INTO workspaces VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET heads = ?2, seenAt = ?3',
      workspace,
      JSON.stringify([...heads]),
      Date.now(),
    )
    for (const path of last.folders.keys())
      if (!folders.has(path)) this.db.run('DELETE FROM folders WHERE workspace = ? AND path = ?', workspace, path)
    for (const [path, folder] of folders)
      if (folder !== last.folders.get(path))
        this.db.run('REPLACE INTO folders VALUES (?, ?, ?)', workspace, path, JSON.stringify([...folder]))
  }

  addRun(runId: string, createdAt = Date.now()): void {
    this.db.run("INSERT OR IGNORE INTO runs VALUES (?, '[]', NULL, ?)", runId, createdAt)
  }

  /** Undefined if the run isn't known, or no longer. */
  movesOf(runId: string): HeadMove[] | undefined {
    const row = this.db.get<{ moves: string }>('SELECT moves FROM runs WHERE id = ?', runId)
    return row && (JSON.parse(row.moves) as HeadMove[])
  }

  /** A folder comes before what is in it. */
  changesOf(runId: string): Change[] {
    return this.db
      .all<{ change: string }>('SELECT change FROM changes WHERE runId = ? ORDER BY path', runId)
      .map(({ change }) => JSON.parse(change) as Change)
  }

  /** Adds to a run's net change. Where someone else changed a file in between, it starts anew from their version. */
  credit(runId: string, seen: Difference[], by: 'tool' | 'command' | 'jobs'): void {
    const unsure = by === 'jobs'
    // What a job may have done counts as someone else's, once the run is known to have changed the file.
    const earlierAt = (path: string): Change | undefined => {
      const change = this.changeAt(runId, path)
      return change?.unsure && !unsure ? undefined : change
    }
    const differences = (unsure ? seen : this.exceptSuccessors(runId, seen)).filter(({ path, after }) => {
      const known = earlierAt(path)
      if (unsure) return !known || known.unsure
      // Two watches that overlap see the very same write.
      return !(known?.after && after && sameVersion(known.after, after) && sameStamp(known.after, after))
    })
    // A folder that the run made is no longer only the run's once it holds a file of someone else's.
    const foreign = differences.filter(
      ({ path, before }) => before && !sameVersion(earlierAt(path)?.after ?? null, before),
    )
    for (const folder of new Set(foreign.flatMap(({ path }) => ancestorsOf(path))))
      if (earlierAt(folder)?.before === null) this.dropChange(runId, folder)

    for (const difference of differences) {
      const { path, before } = difference
      const earlier = earlierAt(path)
      const net: Change = { ...difference, byCommand: by !== 'tool', ...(unsure && { unsure }) }
      if (earlier && sameVersion(earlier.after, before)) {
        net.before = earlier.before
        net.byCommand ||= earlier.byCommand
      }
      const steps = stepsBefore(this.changeAt(runId, path), net)
      if (steps.length > 0) net.earlier = steps
      if (sameVersion(net.before, net.after) && !net.earlier) this.dropChange(runId, path)
      else this.putChange(runId, net)
    }
  }

  /** A git directory that the run removed stays on record whole. Of one that takes its place, only the folder is noted. */
  private exceptSuccessors(runId: string, differences: Difference[]): Difference[] {
    return [...Map.groupBy(differences, ({ path }) => gitDirectoryOf(path))].flatMap(([directory, inside]) => {
      const removal = directory === undefined ? undefined : this.changeAt(runId, directory)
      if (!removal?.before || !isFolder(removal.before) || removal.after || removal.unsure) return inside
      const successor = inside.find(({ path }) => path === directory)?.after
      const { ino, birthtimeMs } = removal.before
      // It had only been moved away for a while.
      if (birthtimeMs && successor?.birthtimeMs === birthtimeMs && successor.ino === ino && !removal.successor)
        return inside
      if (successor !== undefined) this.putChange(runId, { ...removal, successor })
      return []
    })
  }

  creditMoves(runId: string, moves: HeadMove[]): void {
    const net = new Map(this.movesOf(runId)?.map((move) => [move.root, move]))
    for (const move of moves) net.set(move.root, { ...move, before: net.get(move.root)?.before ?? move.before })
    this.db.run('UPDATE runs SET moves = ? WHERE id = ?', JSON.stringify([...net.values()]), runId)
  }

  /** The paths that an undo set out to change, and so all that a redo may. Null if no undo is on record. */
  undonePaths(runId: string): Set<string> | null {
    const json = this.db.get<{ undone: string | null }>('SELECT undone FROM runs WHERE id = ?', runId)?.undone
    return json ? new Set(JSON.parse(json) as string[]) : null
  }

  setUndonePaths(runId: string, paths: string[]): void {
    this.db.run('UPDATE runs SET undone = ? WHERE id = ?', JSON.stringify(paths), runId)
  }

  addWatch(runId: string, workspace: string, scope: Watch['scope']): number {
    return this.transact(() => {
      this.addRun(runId)
      const sql = 'INSERT INTO watches VALUES (NULL, ?, ?, ?) RETURNING id'
      return this.db.get<{ id: number }>(sql, runId, workspace, JSON.stringify(scope))?.id ?? 0
    })
  }

  watchesOf(workspace: string): Watch[] {
    return this.db
      .all<{ id: number; runId: string; file: string | null }>('SELECT * FROM watches WHERE workspace = ?', workspace)
      .map(({ id, runId, file }) => ({ id, runId, scope: JSON.parse(file ?? '"command"') as Watch['scope'] }))
  }

  removeWatch(id: number): void {
    this.db.run('DELETE FROM watches WHERE id = ?', id)
  }

  /** Runs beside everything else: a chunk that was stored or met again within a day is spared, referred to or not. */
  async prune(now: number): Promise<void> {
    const pace = createPacer()
    this.db.run('DELETE FROM runs WHERE createdAt < ?', now - SNAPSHOTS_KEPT_MS)
    const sql = 'SELECT path, seenAt FROM workspaces WHERE seenAt < ?'
    for (const { path, seenAt } of this.db.all<{ path: string; seenAt: number }>(sql, now - DAY_MS)) {
      if (seenAt < now - SNAPSHOTS_KEPT_MS || !existsSync(path))
        this.db.run('DELETE FROM workspaces WHERE path = ? AND seenAt = ?', path, seenAt)
      await pace()
    }
    for (const id of await this.unusedChunks()) {
      this.db.run('DELETE FROM chunks WHERE id = ? AND usedAt < ?', id, now - DAY_MS)
      this.db.connection.exec('PRAGMA incremental_vacuum')
      await pace()
    }
  }

  /** On a connection of its own, which sees one moment however long this takes. */
  private async unusedChunks(): Promise<Set<string>> {
    const pace = createPacer()
    using moment = new DatabaseSync(this.file, { readOnly: true })
    moment.exec('BEGIN')
    const unused = new Set<string>()
    for (const { id } of moment.prepare('SELECT id FROM chunks').iterate()) {
      unused.add(String(id))
      await pace()
    }
    const holders = moment.prepare(
      `SELECT entries AS json FROM folders UNION ALL SELECT change FROM changes
       UNION ALL SELECT file FROM watches UNION ALL SELECT moves FROM runs`,
    )
    for (const { json } of holders.iterate()) {
      JSON.parse(String(json), (key, value: string[] | null) => {
        if (key === 'chunks') for (const id of value ?? []) unused.delete(id)
        return value
      })
      await pace()
    }
    return unused
  }

  private changeAt(runId: string, path: string): Change | undefined {
    const row = this.db.get<{ change: string }>('SELECT change FROM changes WHERE runId = ? AND path = ?', runId, path)
    return row && (JSON.parse(row.change) as Change)
  }

  private putChange(runId: string, change: Change): void {
    this.db.run('REPLACE INTO changes VALUES (?, ?, ?)', runId, change.path, JSON.stringify(change))
  }

  private dropChange(runId: string, path: string): void {
    this.db.run('DELETE FROM changes WHERE runId = ? AND path = ?', runId, path)
  }

  private keep(piece: Buffer): string {
    if (this.unsavedBytes > UNSAVED_BYTES_MAX || this.unsaved.size > 1000) this.transact(() => {})
    const id = idOf(piece)
    this.unsaved.set(id, piece)
    this.unsavedBytes += piece.length
    return id
  }
}

/** What stays on record of a run's change to a file when `net` takes its place. */
function stepsBefore(known: Change | undefined, net: Change): Difference[] {
  if (!known) return []
  const { path, before, after, earlier = [] } = known
  return sameVersion(before, net.before) ? earlier : [...earlier, { path, before, after }]
}

function idOf(piece: Buffer): string {
  return hash('sha256', piece, 'base64url').slice(0, 27)
}

/** Ends with null if the file can't be read. What has since become a link or a pipe isn't followed or waited for. */
function* piecesOf(file: string | Buffer, stamp: Stamp): Generator<Buffer | null> {
  let descriptor: number | undefined
  try {
    if (isLink(stamp)) return yield readlinkSync(file, 'buffer')
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    for (let offset = 0; offset < stamp.size;) {
      const piece = Buffer.allocUnsafe(Math.min(MIB, stamp.size - offset))
      const length = readSync(descriptor, piece, 0, piece.length, offset)
      if (length === 0) return
      offset += length
      yield piece.subarray(0, length)
    }
  } catch {
    yield null
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
