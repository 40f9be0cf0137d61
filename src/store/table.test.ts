import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { Database } from './database.ts'
import { Table } from './table.ts'

const rows = new Table({ name: 'rows', noun: 'row' })

function stored() {
  const connection = new DatabaseSync(':memory:')
  connection.exec("CREATE TABLE rows (id TEXT PRIMARY KEY, text TEXT); INSERT INTO rows VALUES ('a', '1'), ('b', '2')")
  const team = { db: new Database(connection) }
  return { team, texts: () => rows.often(team, 'true ORDER BY id').map(({ text }) => text) }
}

test('rows that are read often follow every write, and every write that is taken back', () => {
  const { team, texts } = stored()
  const failing = (text) => () => {
    rows.update(team, 'a', { text })
    expect(texts()[0]).toBe(text)
    throw new Error('taken back')
  }
  expect(texts()).toEqual(['1', '2'])
  expect(() => team.db.transact(failing('x'))).toThrow('taken back')
  expect(texts()).toEqual(['1', '2'])
  team.db.transact(() => {
    rows.update(team, 'b', { text: '3' })
    expect(() => team.db.revocably(failing('y'))).toThrow('taken back')
  })
  expect(texts()).toEqual(['1', '3'])
  rows.insert(team, { id: 'c', text: '4' })
  rows.remove(team, 'id = ?', 'a')
  expect(texts()).toEqual(['3', '4'])
})

test('within one look a row is read once, until something is written', () => {
  const { team } = stored()
  team.db.look(() => {
    expect(rows.get(team, 'a')).toBe(rows.get(team, 'a'))
    rows.update(team, 'a', { text: 'new' })
    expect(rows.get(team, 'a').text).toBe('new')
  })
  expect(rows.get(team, 'a')).not.toBe(rows.get(team, 'a'))
})
