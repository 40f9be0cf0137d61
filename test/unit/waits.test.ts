// A run that waits for its agent or its slot says so, and its clock stands still.
import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { bash, statesOf } from '../support/suite.ts'

const LIMIT_MS = 60_000
const READER = { permission: 'read-only' }

/** A turn typed into a chat has no time limit, and holds its agent. */
async function busyInChat(host, agentId, handle) {
  const reply = gate()
  const { sessionId } = await host.call('chat.create', { agentId })
  host.model.script({ [handle]: [reply] })
  host.process.host.type(sessionId, 'Think for a long time.')
  await host.model.asked(handle)
  return reply
}

const promptIn = async (host, groupId) =>
  (await host.until('group.status', { groupId }, ({ needs }) => needs.length > 0)).needs[0].prompt

test('a run that has to get its slot back after an approval', async () => {
  const host = await simulatedHost({ config: { memberTimeoutMs: LIMIT_MS, maxConcurrentMembers: 1 } })
  const { groupId } = await host.team({ dev: {}, qa: READER })
  const other = gate()
  host.model.script({ dev: [bash('true', { sandbox_permissions: 'all', justification: 'Needed.' })], qa: [other] })
  await host.call('group.send', { groupId, text: '#dev go' })
  const { id: promptId } = await promptIn(host, groupId)
  await host.call('group.send', { groupId, text: '#qa go' })
  await host.model.asked('qa')
  await host.call('prompt.answer', { promptId, answer: { allow: true } })
  await host.until('group.status', { groupId }, ({ dispatches }) => dispatches[0].wait?.for === 'slot')
  host.clock.advance(LIMIT_MS)
  expect(statesOf(await host.rest(groupId))).toEqual(['completed', 'timed-out'])
})

test('a run whose delegate waits for its agent', async () => {
  const host = await simulatedHost({ config: { memberTimeoutMs: LIMIT_MS } })
  const { groupId, ids } = await host.team({ dev: { delegation: true }, qa: READER })
  const chat = await busyInChat(host, ids.qa, 'qa')
  host.model.script({ dev: [call('delegate_agent', { preset: 'qa', task: 'Look.' })] })
  await host.call('group.send', { groupId, text: '#dev go' })
  const { id: promptId, questions } = await promptIn(host, groupId)
  const answers = [{ id: questions[0].id, selected: [questions[0].options[0].label] }]
  await host.call('prompt.answer', { promptId, answer: { answers } })
  const { dispatches } = await host.until('group.status', { groupId }, (status) => status.dispatches[0].wait)
  expect(dispatches[0].wait).toEqual({ for: 'agent', agentId: ids.qa })
  host.clock.advance(2 * LIMIT_MS)
  chat.open()
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
  expect(host.model.of('qa')).toHaveLength(2)
})

test("a private chat's turn, and a routine's, while their agent is busy", async () => {
  const host = await simulatedHost({ config: { memberTimeoutMs: LIMIT_MS } })
  const { id: agentId } = await host.agent('dev')
  const first = await busyInChat(host, agentId, 'dev')
  const { sessionId } = await host.call('chat.create', { agentId })
  host.process.host.type(sessionId, 'And this.')
  const routine = {
    name: 'Daily',
    target: { kind: 'agent', id: agentId },
    text: 'Go.',
    cron: '0 9 1 1 *',
    timeZone: 'UTC',
  }
  await host.call('routine.run', { routineId: (await host.call('routine.create', routine)).id })

  const activities = ({ chats }) => chats.map(({ activity }) => activity).toSorted()
  await host.until('chat.list', {}, (list) => activities(list).join() === 'queued,queued,running')
  expect((await host.call('session.describe', { sessionId })).wait).toEqual({ for: 'agent', agentId })
  host.clock.advance(2 * LIMIT_MS)
  first.open()
  const { routines } = await host.until('routine.list', {}, (list) => list.routines[0].runs[0].state !== 'running')
  expect(routines[0].runs).toMatchObject([{ state: 'completed' }])
})
