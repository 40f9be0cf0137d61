// Fills a database with history, by copying the rows that one real turn left.
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import type { TestHost } from '../test/support/host.ts'

export interface History {
  messages: number
  dispatches: number
  agents: number
}

const TEXT = 'Message about the **release**, with `code` and enough words to fill a line or two. 发布前请再检查一遍。'

/** Gives the group that holds all of it. Its members are `dev` and two readers, `a` and `b`. */
export async function groupWithHistory(host: TestHost, { messages, dispatches, agents }: History): Promise<string> {
  const { groupId } = await host.team({ dev: {}, a: { permission: 'read-only' }, b: { permission: 'read-only' } })
  await host.say(groupId, '#all hello')
  await host.stop()

  const db = new DatabaseSync(join(host.dataRoot, 'cohort.db'))
  const copy = copierOf(db)
  db.exec('BEGIN')
  copy('agents', agents, {
    id: "'agent-' || n",
    handleKey: "'agent' || n",
    settings: "json_set(settings, '$.handle', 'agent' || n)",
    position: 'n + 3',
  })
  copy('discussions', dispatches, { id: "'discussion-' || n" })
  copy('dispatches', dispatches, { id: "'dispatch-' || n", discussionId: "'discussion-' || n" })
  copy(
    'messages',
    messages,
    { id: 'NULL', text: `n || ' ${TEXT}'`, dispatchId: `'dispatch-' || (n % ${dispatches})` },
    "author ->> 'kind' = 'agent'",
  )
  // Twenty dispatches an hour.
  copy('usage', dispatches / 20, { hour: 'hour - n * 3600000' }, 'hour > 0')
  db.exec(`INSERT INTO messages_text (rowid, words) SELECT id, text FROM messages WHERE id > 4;
    UPDATE sessions SET seenMessageId = (SELECT max(id) FROM messages); COMMIT`)
  db.close()

  await host.start()
  return groupId
}

/** Gives a function that adds `count` copies of a table's first row. `changes` are SQL, in which `n` counts from 1. */
export function copierOf(
  db: DatabaseSync,
): (table: string, count: number, changes: Record<string, string>, where?: string) => void {
  return (table, count, changes, where = 'true') => {
    const columns = db
      .prepare('SELECT name FROM pragma_table_info(?)')
      .all(table)
      .map(({ name }) => changes[String(name)] ?? `"${String(name)}"`)
    db.exec(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
      INSERT INTO ${table} SELECT ${columns.join()} FROM numbers, (SELECT * FROM ${table} WHERE ${where} LIMIT 1)`)
  }
}
