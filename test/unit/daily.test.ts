import { expect, test } from 'vitest'
import { gate } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'

/** What a new member's session of this agent is told at its first turn. */
async function toldTo(host, { id, handle }, settings = {}) {
  const { id: groupId } = await host.call('group.create', { memberIds: [id], ...settings })
  await host.say(groupId, 'hello')
  return host.model.of(handle).at(-1).text
}

test("an agent's memories follow it through every change of memory mode and workspace", async () => {
  const host = await simulatedHost()
  const dev = await host.agent('dev')
  await host.call('memory.add', { agentId: dev.id, text: 'Tabs, not spaces.' })
  const changes = [
    { memory: 'workspace' },
    { workspace: await host.folder() },
    { memory: 'off' },
    { workspace: await host.folder() },
    { memory: 'workspace' },
    { memory: 'private', workspace: await host.folder() },
  ]
  const recalled = []
  for (const change of changes) {
    await host.call('agent.update', { agentId: dev.id, ...change })
    recalled.push((await toldTo(host, dev)).includes('Tabs, not spaces.'))
  }
  expect(recalled).toEqual([true, true, false, false, true, true])
  expect((await host.call('memory.list', {})).memories).toHaveLength(1)
})

test('an agent that leaves a shared workspace takes only its own memories, and takes none from the others', async () => {
  const host = await simulatedHost()
  const shared = { memory: 'workspace', workspace: await host.folder() }
  const [dev, qa] = [await host.agent('dev', shared), await host.agent('qa', shared)]
  await host.call('memory.add', { agentId: dev.id, text: 'From dev.' })
  await host.call('memory.add', { agentId: qa.id, text: 'From qa.' })
  await host.call('agent.update', { agentId: dev.id, memory: 'private' })
  const recalled = async (agent) => (await toldTo(host, agent)).match(/From \w+\./g).toSorted()
  expect([await recalled(dev), await recalled(qa)]).toEqual([['From dev.'], ['From dev.', 'From qa.']])
})

test('memories that match nothing are recalled for as long as they fit, newest first', async () => {
  const host = await simulatedHost()
  const dev = await host.agent('dev')
  const add = (text) => host.call('memory.add', { agentId: dev.id, text })
  for (let number = 1; number <= 9; number++) await add(`Fact x${number}.`)
  expect((await toldTo(host, dev)).match(/Fact x\d/g)).toHaveLength(9)
  for (const letter of 'abc') await add(letter.repeat(792))
  expect((await toldTo(host, dev)).match(/Fact x\d/g)).toEqual(['Fact x9', 'Fact x8', 'Fact x7'])
})

test('messages and memories are found by the start of a word', async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['dev'])
  await host.say(groupId, 'A zebra crossing 斑马线')
  await host.call('memory.add', { agentId: ids.dev, text: 'A zebra crossing 斑马线' })
  const found = async (query) => [
    (await host.call('message.search', { query })).hits.length,
    (await host.call('memory.list', { query })).memories.length,
  ]
  for (const query of ['zebr', 'ZEB cros', '斑马 z']) expect(await found(query)).toEqual([1, 1])
  for (const query of ['ebra', 'zebr dog']) expect(await found(query)).toEqual([0, 0])
})

test('a command group with a disabled member is imported, and flagged by name', async () => {
  const [from, to] = [await simulatedHost(), await simulatedHost()]
  const { ids } = await from.team(['lead', 'dev'], { mode: 'command', name: 'Crew' })
  await from.call('agent.update', { agentId: ids.dev, enabled: false })
  expect(await to.call('team.import', await from.call('team.export', {}))).toMatchObject({
    agents: 2,
    groups: 1,
    flagged: [{ en: 'Crew: Command mode needs two enabled members.' }],
  })
  expect((await to.call('group.list', {})).groups).toMatchObject([{ name: 'Crew', mode: 'command' }])
})

test("ordering one agent's chats leaves another's as they were shown", async () => {
  const host = await simulatedHost()
  const [dev, qa] = [await host.agent('dev'), await host.agent('qa')]
  const create = async (agent) => (await host.call('chat.create', { agentId: agent.id })).id
  const [a, b, c, d] = [await create(dev), await create(dev), await create(qa), await create(qa)]
  // Made in the order c, d, and used in the order d, c.
  const { db } = host.process.team
  for (const [id, position, updatedAt] of [
    [c, -1, 9],
    [d, -2, 8],
  ])
    db.run('UPDATE chats SET position = ?, updatedAt = ? WHERE id = ?', position, updatedAt, id)
  await host.call('order.set', { of: 'chats', ids: [b, a] })
  const order = async ({ id }) => (await host.call('chat.list', { agentId: id })).chats.map((chat) => chat.id)
  expect([await order(dev), await order(qa)]).toEqual([
    [b, a],
    [c, d],
  ])
})

test('the status covers eight discussions, also where they have more than fifty runs', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team([...'abcdefgh'])
  for (let round = 0; round < 9; round++) await host.say(groupId, '#all go')
  const { discussions, dispatches } = await host.call('group.status', { groupId })
  expect([discussions.length, dispatches.length]).toEqual([8, 64])
})

test("deleting a chat stops a routine's run that waits in it", async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['dev'])
  const busy = gate()
  host.model.script({ dev: [busy] })
  await host.call('group.send', { groupId, text: 'Take your time' })
  await host.model.asked('dev')
  const target = { kind: 'agent', id: ids.dev }
  const routine = { name: 'Report', target, text: 'Report.', cron: '0 9 * * *', timeZone: 'UTC' }
  await host.call('routine.run', { routineId: (await host.call('routine.create', routine)).id })
  const { chats } = await host.call('chat.list', {})
  await host.call('chat.delete', { chatId: chats[0].id })
  expect((await host.call('routine.list', {})).routines[0].runs).toMatchObject([{ state: 'failed' }])
  busy.open()
  await host.rest(groupId)
  expect([host.model.requests.length, (await host.call('chat.list', {})).chats]).toEqual([1, []])
})
