import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host
const last = () => model.requests.at(-1).sent

async function chatWithMemories(...texts) {
  const { id: agentId } = await host.agent('dev')
  const ids = []
  for (const text of texts) ids.push((await host.call('memory.add', { agentId, text })).id)
  return { agentId, ids, ...(await host.call('chat.create', { agentId })) }
}

test('a forgotten or reworded memory is in no later request of a chat, its forks or its successor', async () => {
  const {
    agentId,
    id: chatId,
    sessionId,
    ids,
  } = await chatWithMemories('The door\ncode is 4711.', 'Deploy on Fridays.', 'Be brief.')
  // Another agent's memory of the same words is not this one's.
  await host.call('memory.add', { agentId: (await host.agent('qa')).id, text: 'The door\ncode is 4711.' })
  model.script({ dev: [call('cohort_memory', { op: 'search', query: 'door Fridays' })] })
  await host.ask(sessionId, 'hello')
  expect(model.requests.at(-1).text.match(/4711|on Fridays/g)).toHaveLength(4)

  await host.call('memory.forget', { memoryId: ids[0] })
  for (const text of ['Deploy on Sundays.', 'Deploy on Mondays.'])
    await host.call('memory.confirm', { memoryId: ids[1], text })
  async function expectRevised(id) {
    const asked = model.requests.length
    await host.ask(id, 'again')
    expect(model.requests).toHaveLength(asked + 1)
    expect(last()).not.toMatch(/4711|on Fridays/)
  }
  await expectRevised(sessionId)
  expect(model.requests.at(-1).latest).toContain('Deploy on Mondays.')
  expect(last()).toContain('Be brief.')
  // Once revised, the history is the same from one request to the next, as the provider's cache needs.
  const { text } = model.requests.at(-1)
  await expectRevised(sessionId)
  expect(model.requests.at(-1).text.startsWith(text)).toBe(true)

  await host.restart()
  await expectRevised(sessionId)
  await expectRevised((await host.call('chat.fork', { chatId })).sessionId)
  await expectRevised((await host.dsh('session.fork', { sessionId })).sessionId)
  await host.call('agent.update', { agentId, role: 'Another role.' })
  await expectRevised((await host.call('chat.open', { chatId })).sessionId)
  expect(last()).toContain('Deploy on Mondays.')
})

test('a memory that replaces another takes its place, even where it would not be recalled, and each call is counted once', async () => {
  const { groupId, ids } = await host.team(['dev'])
  const add = async (text) => (await host.call('memory.add', { agentId: ids.dev, text })).id
  const replaces = await add('Indent with tabs.')
  await host.say(groupId, 'hello')
  await host.call('memory.confirm', { memoryId: await add('Indent with spaces.'), replaces })
  for (let number = 0; number < 9; number++) await add(`Newer fact ${number}.`)
  await host.say(groupId, 'again')
  expect(last()).not.toContain('with tabs')
  expect(last()).toContain('Indent with spaces.')
  expect((await host.call('group.usage', { groupId })).members[0].modelCalls).toBe(2)
})

test('a request that was waiting for its turn leaves without it', async () => {
  const { agentId, sessionId, ids } = await chatWithMemories('The door code is 4711.')
  await host.ask(sessionId, 'hello')
  const { id: groupId } = await host.call('group.create', { memberIds: [agentId] })
  const busy = gate()
  model.script({ dev: [busy] })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev', 2)
  const waiting = host.ask(sessionId, 'again')
  await host.until('chat.list', { agentId }, ({ chats }) => chats[0].activity === 'queued')
  await host.call('memory.forget', { memoryId: ids[0] })
  busy.open()
  await waiting
  expect(model.requests.at(-1).sessionId).toBe(sessionId)
  expect(last()).not.toContain('4711')
})

test('no memory gets into a summary, from which it could not be taken back', async () => {
  const { sessionId, ids } = await chatWithMemories('The door code is 4711.', 'Be brief.')
  await host.ask(sessionId, 'A long story. '.repeat(400))
  await host.ask(sessionId, 'And its end.')
  model.script({ compaction: [({ text }) => `A story. ${text.match(/The door.*/) ?? ''}`] })
  await host.command(sessionId, '/compact')
  await host.call('memory.forget', { memoryId: ids[0] })
  await host.ask(sessionId, 'again')
  expect(last()).toMatch(/A story\.[^]*Be brief\./)
  expect(last()).not.toContain('4711')
})
