import { constants, DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { Statement } from './statement.ts'

test('a statement is compiled once, though the table has a partial index and the limit is a parameter', () => {
  const connection = new DatabaseSync(':memory:')
  connection.exec(`CREATE TABLE rows (id INTEGER PRIMARY KEY, kind TEXT, state TEXT);
    CREATE INDEX rows_open ON rows (kind) WHERE state = 'open';
    INSERT INTO rows VALUES (1, 'a', 'open'), (2, 'a', 'open'), (3, 'b', 'closed')`)
  // SQLite asks the authorizer only while it compiles.
  let compilations = 0
  connection.setAuthorizer((action) => ((compilations += action === constants.SQLITE_SELECT), constants.SQLITE_OK))

  const statement = new Statement(connection, 'SELECT id, kind AS named FROM rows WHERE state = ? ORDER BY id LIMIT ?')
  expect(statement.all(['open', 1])).toEqual([{ id: 1, named: 'a' }])
  expect(statement.all(['closed', 5])).toEqual([{ id: 3, named: 'b' }])
  expect(compilations).toBe(1)
})
