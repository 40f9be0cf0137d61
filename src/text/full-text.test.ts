import { DatabaseSync } from 'node:sqlite'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { excerpt, indexText, matchQuery } from './full-text.ts'

const db = new DatabaseSync(':memory:')
db.exec(`CREATE VIRTUAL TABLE document USING fts5(body, tokenize = 'unicode61')`)

function finds(text: string, query: string, mode: 'all' | 'any' = 'all') {
  db.exec('DELETE FROM document')
  db.prepare('INSERT INTO document VALUES (?)').run(indexText(text))
  const match = matchQuery(query, mode)
  return match !== null && db.prepare('SELECT 1 FROM document WHERE document MATCH ?').get(match) !== undefined
}

describe('matching', () => {
  test.each([
    ['本季度的预算已经批准。', '预算'],
    ['本季度的预算已经批准。', '预'],
    ['本季度的预算已经批准。', '准'],
    ['本季度的预算已经批准。', '“季度”，批准？'],
    ['调用API接口', 'api 接口'],
    ['ＡＢＣ－１２３', 'abc-123'],
    ['𠮷野家', '𠮷野'],
    ['He said "NOT now" (or: near*)', '"NOT now" OR: NEAR* ('],
  ])('%s is found by %s', (text, query) => expect(finds(text, query)).toBe(true))

  test('a run of Chinese must occur whole unless any pair will do', () => {
    expect(finds('预算和批准', '预算批准')).toBe(false)
    expect(finds('预算和批准', '预算批准', 'any')).toBe(true)
    expect(finds('干预。算了', '预算', 'any')).toBe(false)
  })

  test('operators are words', () => {
    expect(finds('cats', 'cats OR dogs')).toBe(false)
    expect(matchQuery('"*" -()', 'all')).toBeNull()
  })

  test('no query is a syntax error, and a text with a word finds itself', async () => {
    const piece = fc.constantFrom('"', '*', '(', ':', '^', '-', ' ', '\0', 'NOT', 'a', 'É', '知', '识', '。', '😀')
    await fc.assert(
      fc.property(fc.string({ unit: piece }), fc.constantFrom('all', 'any'), (text, mode) => {
        expect(finds(text, text, mode)).toBe(/\p{L}/u.test(text))
      }),
    )
  })
})

describe('excerpt', () => {
  test('shows where the terms occur together', () => {
    const text = `budget ${'filler '.repeat(60)}the ＢＵＤＧＥＴ was approved\r\n${'filler '.repeat(60)}`
    expect(excerpt(text, 'budget approved', 60)).toMatch(/^….*ＢＵＤＧＥＴ was approved filler.*…$/)
  })

  test('never cuts a character in half', () => {
    expect(excerpt('😀'.repeat(50), 'x', 11).isWellFormed()).toBe(true)
  })
})
