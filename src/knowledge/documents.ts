// The stored passages of each content, whatever file holds it.
import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setImmediate as letOthersRun } from 'node:timers/promises'
import type { Phrase } from '../contract/phrase.ts'
import { passagesOfText, startOf, type Passage } from '../documents/passages.ts'
import type { Readers } from '../documents/readers.ts'
import { Database } from '../store/database.ts'
import { INDEX_FILE } from './protocol.ts'
import { wordsOf } from './search.ts'
import { idOf, isPlainText, plainTextOf, textOf, type Content } from './texts.ts'

/** `start` counts the characters before it. */
export type PlacedPassage = Passage & { start: number }

export interface Document {
  passages: PlacedPassage[]
  warning: Phrase | null
}

interface DocumentRow {
  number: number
  bytes: number
  warning: string | null
}

/** This many are stored at a time, and searches run in between. */
const SLICE_PASSAGES = 32
/** More than this would hold up searches, since an addition is stored all at once. */
const ADDITION_BYTES_MAX = 2 ** 20
/** So that paging through a document that isn't indexed reads it once. */
const RECENT_MS = 120_000
const RECENT_MAX = 4

/** A document has no `id` until all its passages are stored. */
const SCHEMA = `
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS documents (
  number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, bytes INTEGER NOT NULL, warning TEXT
) STRICT;
CREATE TABLE IF NOT EXISTS passages (
  id INTEGER PRIMARY KEY, document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, start INTEGER NOT NULL,
  place TEXT NOT NULL, text TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS passages_document ON passages (document, start);
CREATE VIRTUAL TABLE IF NOT EXISTS passages_text USING fts5 (words, content = '', contentless_delete = 1);
CREATE TRIGGER IF NOT EXISTS passages_deleted AFTER DELETE ON passages
  BEGIN DELETE FROM passages_text WHERE rowid = old.id; END;
CREATE TABLE IF NOT EXISTS files (
  folder TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, document TEXT, error TEXT, PRIMARY KEY (folder, path)
) STRICT;
CREATE INDEX IF NOT EXISTS files_document ON files (document);
CREATE INDEX IF NOT EXISTS files_unreadable ON files (folder) WHERE error IS NOT NULL;
DELETE FROM documents WHERE id IS NULL;`

/** All of the index can be made again from the files, so one that doesn't open is thrown away. */
export function openIndex(folder: string): Database {
  const open = (): Database => {
    mkdirSync(folder, { recursive: true })
    const connection = new DatabaseSync(join(folder, INDEX_FILE))
    connection.exec(SCHEMA)
    return new Database(connection)
  }
  try {
    return open()
  } catch {
    rmSync(folder, { recursive: true, force: true })
    return open()
  }
}

export class Documents {
  readonly db: Database
  private readonly readers: Readers
  private readonly indexing = new Map<string, Promise<void>>()
  private readonly recent = new Map<string, Document>()

  constructor(db: Database, readers: Readers) {
    this.db = db
    this.readers = readers
  }

  has(id: string): boolean {
    return this.row(id) !== undefined
  }

  warningOf(id: string): Phrase | null {
    return JSON.parse(this.row(id)?.warning ?? 'null') as Phrase | null
  }

  /** Stores nothing: what is merely read leaves no copy on disk. */
  async open(content: Content): Promise<Document> {
    const { id } = content
    const stored = this.row(id)
    if (stored) {
      const sql = 'SELECT start, place, text FROM passages WHERE document = ? ORDER BY start'
      return { passages: this.db.all(sql, stored.number), warning: this.warningOf(id) }
    }
    const known = this.recent.get(id)
    if (known) return known
    const { passages, warning } = await textOf(this.readers, content)
    const document = { passages: [...placed(passages)], warning }
    this.recent.set(id, document)
    for (const old of [...this.recent.keys()].slice(0, -RECENT_MAX)) this.recent.delete(old)
    setTimeout(() => this.recent.delete(id), RECENT_MS).unref()
    return document
  }

  /** `previous` is what the same file held before. If the file has only grown since, just the addition is indexed. */
  async index(content: Content, previous?: string | null): Promise<void> {
    const { id } = content
    // Another file with these bytes may be under way. Its failure would bear its name, so that isn't shared.
    while (this.indexing.has(id)) await this.indexing.get(id)?.catch(() => {})
    if (this.has(id)) return
    const indexing = this.extend(content, previous)
      .then((isDone) => (isDone ? undefined : this.add(content)))
      .finally(() => this.indexing.delete(id))
    this.indexing.set(id, indexing)
    return indexing
  }

  /** A library's document that goes with it is indexed again on its next use. */
  dropIfUnused(id: string): void {
    if (this.holdersOf(id) === 0) this.db.run('DELETE FROM documents WHERE id = ?', id)
  }

  /** Leaves no word of the documents in the file: the full-text index and the log keep what was merely deleted. */
  erase(ids: string[]): void {
    this.db.transact(() => {
      for (const id of ids) this.dropIfUnused(id)
      this.db.run("INSERT INTO passages_text (passages_text) VALUES ('optimize')")
    })
    this.db.get('PRAGMA wal_checkpoint(TRUNCATE)')
  }

  private row(id: string): DocumentRow | undefined {
    return this.db.get('SELECT number, bytes, warning FROM documents WHERE id = ?', id)
  }

  private holdersOf(id: string): number {
    return this.db.all('SELECT 1 FROM files WHERE document = ? LIMIT 2', id).length
  }

  private async add(content: Content): Promise<void> {
    const { db } = this
    const { passages, warning } = await textOf(this.readers, content)
    const [{ number }] = db.all(
      'INSERT INTO documents (bytes, warning) VALUES (?, ?) RETURNING number',
      content.bytes.length,
      warning && JSON.stringify(warning),
    ) as [{ number: number }]
    const rest = withNext(placed(passages))
    try {
      for (let isDone = false; !isDone; await letOthersRun()) {
        db.transact(() => {
          for (let count = 0; count < SLICE_PASSAGES && !isDone; count++) {
            const { done, value } = rest.next()
            if (done) isDone = true
            else this.store(number, ...value)
          }
        })
      }
      db.run('UPDATE documents SET id = ? WHERE number = ?', content.id, number)
    } catch (error) {
      db.run('DELETE FROM documents WHERE number = ?', number)
      throw error
    }
  }

  private async extend(content: Content, previous?: string | null): Promise<boolean> {
    const { db } = this
    const { bytes, name } = content
    const before = previous && isPlainText(name) && this.row(previous)
    if (!before || bytes.length - before.bytes > ADDITION_BYTES_MAX) return false
    if ((await idOf(bytes.subarray(0, before.bytes), name)) !== previous) return false
    const last = db.get<PlacedPassage>(
      'SELECT * FROM passages WHERE document = ? ORDER BY start DESC LIMIT 1',
      before.number,
    )
    if (!last || !this.has(previous) || this.holdersOf(previous) > 1) return false
    const added = passagesOfText(plainTextOf(content).slice(last.start), startOf(last.place))
    db.transact(() => {
      db.run('DELETE FROM passages WHERE document = ? AND start = ?', before.number, last.start)
      for (const passage of placed(added, last.start)) this.store(before.number, passage)
      db.run('UPDATE documents SET id = ?, bytes = ? WHERE number = ?', content.id, bytes.length, before.number)
    })
    return true
  }

  private store(document: number, passage: PlacedPassage, next?: Passage): void {
    const { start, place, text } = passage
    this.db.run('INSERT INTO passages (document, start, place, text) VALUES (?, ?, ?, ?)', document, start, place, text)
    this.db.run('INSERT INTO passages_text (rowid, words) VALUES (last_insert_rowid(), ?)', wordsOf(passage, next))
  }
}

function* placed(passages: Iterable<Passage>, start = 0): Generator<PlacedPassage> {
  for (const passage of passages) {
    yield { ...passage, start }
    start += passage.text.length
  }
}

function* withNext<Item>(items: Iterable<Item>): Generator<[Item, Item?]> {
  let current: Item | undefined
  for (const next of items) {
    if (current) yield [current, next]
    current = next
  }
  if (current) yield [current]
}
