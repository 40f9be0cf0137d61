import { chmodSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { toCohortError } from '../contract/errors.ts'
import { lockDataRoot, openDatabase, readVersion } from './open.ts'
import { Table } from './table.ts'

const FIRST =
  "CREATE TABLE events (id INTEGER PRIMARY KEY, changes TEXT) STRICT; CREATE TABLE rows (id TEXT PRIMARY KEY, text TEXT) STRICT; INSERT INTO rows VALUES ('a', 'kept')"

function folderAtFirstVersion() {
  const folder = mkdtempSync(join(tmpdir(), 'cohort-store-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  openDatabase(folder, [FIRST]).close()
  return folder
}

test('an upgrade copies the database first, and keeps its rows', () => {
  const folder = folderAtFirstVersion()
  const db = openDatabase(folder, [FIRST, 'ALTER TABLE rows ADD extra TEXT'])
  expect(db.all('SELECT * FROM rows')).toEqual([{ id: 'a', text: 'kept', extra: null }])
  db.close()
  expect(
    readVersion(
      join(
        folder,
        readdirSync(folder).find((name) => name.endsWith('.bak')),
      ),
    ),
  ).toBe(1)
})

test('an upgrade that fails halfway changes nothing', () => {
  const folder = folderAtFirstVersion()
  expect(() => openDatabase(folder, [FIRST, 'DELETE FROM rows', 'NOT SQL'])).toThrow('syntax error')
  const db = openDatabase(folder, [FIRST])
  expect(db.all('SELECT text FROM rows')).toEqual([{ text: 'kept' }])
  db.close()
})

test('a change is synced, also one that holds or follows an unsynced one', () => {
  const db = openDatabase(folderAtFirstVersion(), [FIRST])
  const levels = []
  const note = () => void levels.push(db.get('SELECT synchronous FROM pragma_synchronous').synchronous)
  db.transactUnsynced(() => {
    note()
    db.afterCommit(() => db.transact(note))
  })
  db.transact(() => db.transactUnsynced(note))
  expect(levels).toEqual([1, 2, 2])
  db.close()
})

test('a full database fails the whole transaction, and no cache keeps its changes', () => {
  const db = openDatabase(folderAtFirstVersion(), [FIRST])
  const rows = new Table({ name: 'rows', noun: 'row', hot: true })
  db.connection.exec('PRAGMA max_page_count = 10')
  let failure
  try {
    db.transact(() => {
      rows.update({ db }, 'a', { text: 'changed' })
      rows.where({ db }, 'true')
      rows.insert({ db }, { id: 'b', text: 'x'.repeat(100_000) })
    })
  } catch (error) {
    failure = toCohortError(error).code
  }
  expect([failure, rows.where({ db }, 'true')]).toEqual(['storage-full', [{ id: 'a', text: 'kept' }]])
  db.close()
})

test.skipIf(process.platform === 'win32')('data that is read-only is called that, and not damaged', () => {
  const folder = folderAtFirstVersion()
  chmodSync(join(folder, 'cohort.db'), 0o444)
  // Nothing is read-only to root.
  const user = process.geteuid()
  process.seteuid(user || 65_534)
  try {
    expect(() => {
      lockDataRoot(folder)()
      openDatabase(folder, [FIRST])
    }).toThrow(`${folder} is read-only`)
  } finally {
    process.seteuid(user)
  }
})
