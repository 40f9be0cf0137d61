import { hash } from 'node:crypto'
import { mkdirSync, rmSync } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { invalid } from '../contract/errors.ts'
import { UPLOAD_BYTES_MAX } from '../contract/fields.ts'
import { Database } from '../store/database.ts'
import { indexText } from '../text/full-text.ts'
import { passagesOf } from './extract.ts'
import { INDEX_FILE } from './protocol.ts'

const PAGE_CHARACTERS = 12_000

const SCHEMA = `
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS documents (id TEXT PRIMARY KEY, pages INTEGER NOT NULL) STRICT;
CREATE TABLE IF NOT EXISTS passages (
  id INTEGER PRIMARY KEY, document TEXT NOT NULL, page INTEGER NOT NULL, place TEXT NOT NULL, text TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS passages_document ON passages (document, page);
CREATE VIRTUAL TABLE IF NOT EXISTS passages_text USING fts5 (words, content = '', contentless_delete = 1);
CREATE TABLE IF NOT EXISTS files (
  folder TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, document TEXT, error TEXT, PRIMARY KEY (folder, path)
) STRICT;
CREATE INDEX IF NOT EXISTS files_document ON files (document);
CREATE INDEX IF NOT EXISTS files_unreadable ON files (folder) WHERE error IS NOT NULL;`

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

/** The same bytes read differently under another extension. */
export function documentId(contentHash: string, name: string): string {
  return contentHash + extname(name).toLowerCase()
}

export function hashOf(document: string): string {
  return document.slice(0, 64)
}

export function pagesOf(db: Database, document: string): number | undefined {
  return db.get<{ pages: number }>('SELECT pages FROM documents WHERE id = ?', document)?.pages
}

/** Indexes the file's present content, unless it already is, and gives the document's id. */
export async function indexFile(db: Database, path: string, name: string): Promise<string> {
  const stats = await stat(path).catch(() => null)
  if (!stats?.isFile()) throw invalid(`There is no file "${name}".`)
  if (stats.size > UPLOAD_BYTES_MAX) throw invalid(`"${name}" is over the limit of 64 MiB.`)
  const bytes = await readFile(path)
  const id = documentId(hash('sha256', bytes), name)
  if (pagesOf(db, id) !== undefined) return id
  const passages = await passagesOf(bytes, name)
  db.transact(() => {
    if (pagesOf(db, id) !== undefined) return
    let length = 0
    let page = 1
    for (const { place, text } of passages) {
      page = 1 + Math.floor(length / PAGE_CHARACTERS)
      length += text.length
      db.run('INSERT INTO passages (document, page, place, text) VALUES (?, ?, ?, ?)', id, page, place, text)
      db.run('INSERT INTO passages_text (rowid, words) VALUES (last_insert_rowid(), ?)', indexText(text))
    }
    db.run('INSERT INTO documents VALUES (?, ?)', id, page)
  })
  return id
}

/** A library's document that goes with it is indexed again on its next use. */
export function dropIfUnused(db: Database, document: string): void {
  if (db.get('SELECT 1 FROM files WHERE document = ? LIMIT 1', document)) return
  db.run('DELETE FROM passages_text WHERE rowid IN (SELECT id FROM passages WHERE document = ?)', document)
  db.run('DELETE FROM passages WHERE document = ?', document)
  db.run('DELETE FROM documents WHERE id = ?', document)
}

/** Leaves no word of the documents in the file: the full-text index and the log keep what was merely deleted. */
export function erase(db: Database, documents: string[]): void {
  db.transact(() => {
    for (const document of documents) dropIfUnused(db, document)
    db.run("INSERT INTO passages_text (passages_text) VALUES ('optimize')")
  })
  db.get('PRAGMA wal_checkpoint(TRUNCATE)')
}
