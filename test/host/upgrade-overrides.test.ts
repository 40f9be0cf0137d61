import { readdir, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { openDatabase } from '../../src/store/open.ts'
import { MIGRATIONS } from '../../src/store/schema.ts'
import { assign, complete, ownHost, plan, result, write } from '../support/suite.ts'

/** Leaves in the stopped host's database only what version 1 had a column for, and then runs `sql` on it. */
async function storeAsVersion1(host, sql) {
  const [present, folder] = [join(host.dataRoot, 'cohort.db'), await host.folder()]
  openDatabase(folder, MIGRATIONS.slice(0, 1)).close()
  const db = new DatabaseSync(join(folder, 'cohort.db'))
  db.prepare('ATTACH ? AS present').run(present)
  for (const table of ['agents', 'groups', 'chats', 'sessions']) {
    const columns = db
      .prepare(
        "SELECT group_concat(name) AS list FROM pragma_table_info(?1, 'main') JOIN pragma_table_info(?1, 'present') USING (name)",
      )
      .get(table).list
    db.exec(`INSERT INTO main.${table} (${columns}) SELECT ${columns} FROM present.${table}`)
  }
  db.exec(`DETACH present; ${sql}`)
  db.close()
  await rename(join(folder, 'cohort.db'), present)
}

test("what version 1 held in a session's row and log becomes the chat's or the member's, and a budget keeps its meaning", async () => {
  const host = await ownHost()
  const { model } = host
  const { groupId, workspace, ids } = await host.team(['lead', 'dev'], { stopAtBudget: false })
  const warning = await host.call('group.create', { memberIds: [ids.dev], tokenBudget: 9, stopAtBudget: false })
  await host.say(groupId, '#dev hello')
  await host.command(model.of('dev')[0].sessionId, '/permission read-only')
  await host.call('agent.update', { agentId: ids.dev, workspace })
  const chat = await host.call('chat.create', { agentId: ids.dev })
  await host.command(chat.sessionId, '/permission read-only')
  const pro = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }
  await host.dsh('session.selectModel', { sessionId: chat.sessionId, ...pro })
  await host.ask(chat.sessionId, 'hello')
  const lost = await host.call('chat.create', { agentId: ids.lead })
  await host.stop()
  // A backup of version 1 has no logs, so a session may be without one.
  await storeAsVersion1(
    host,
    `UPDATE sessions SET model = '${JSON.stringify(pro)}' WHERE kind = 'member';
     UPDATE sessions SET id = 'cohort-no-log' WHERE id = '${lost.sessionId}'`,
  )
  await host.start()

  model.script({ dev: [write('chat.txt', 'x')] })
  await host.ask(chat.sessionId, 'write')
  await host.call('group.setMode', { groupId, mode: 'command' })
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [write('work.txt', 'x'), result()] })
  expect((await host.say(groupId, 'go')).work.state).toBe('completed')
  expect(await readdir(workspace)).toEqual([])
  expect(model.of('dev').map(({ body }) => body.model.slice(12))).toEqual(['flash', 'pro', 'pro', 'pro', 'pro', 'pro'])
  const { groups } = await host.call('group.list', {})
  expect(
    Object.fromEntries(groups.map(({ id, stopAtBudget, overrides }) => [id, { stopAtBudget, overrides }])),
  ).toEqual({
    [groupId]: { stopAtBudget: true, overrides: { [ids.dev]: { permission: 'read-only', model: pro } } },
    [warning.id]: { stopAtBudget: false, overrides: {} },
  })
  expect(host.log).not.toMatch(/^cohort: /m)
})
