import { expect, test } from 'vitest'
import { gate, silence } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { statesOf } from '../support/suite.ts'

/** A member is waiting for its model, and a second message is sent into that turn. */
async function withJoinedTurn(...replies) {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev'])
  const first = gate(replies[0])
  host.model.script({ dev: [first, ...replies.slice(1)] })
  await host.call('group.send', { groupId, text: 'one' })
  await host.model.asked('dev')
  await host.call('group.send', { groupId, text: 'two' })
  const { dispatches } = await host.call('group.status', { groupId })
  await host.call('dispatch.sendNow', { dispatchId: dispatches.at(-1).id })
  return { host, groupId, first }
}

test('an answer that streams when a second message is sent in stays, and is there before the second answer', async () => {
  const second = gate('Second.')
  const { host, groupId, first } = await withJoinedTurn('First.', second)
  first.open()
  await host.model.asked('dev', 2)
  expect(await host.texts(groupId)).toEqual(['one', 'two', 'First.'])
  second.open()
  await host.rest(groupId)
  expect(await host.texts(groupId)).toEqual(['one', 'two', 'First.', 'Second.'])
})

test('a turn that was joined by a second message can be continued at the output limit', async () => {
  const { host, groupId, first } = await withJoinedTurn('Begun.', { text: 'Cut', finish: 'length' })
  first.open()
  expect((await host.rest(groupId)).dispatches.map(({ canContinue }) => canContinue)).toEqual([true, false])
})

test('a crash before a joined message is taken up resumes the turn, and then delivers that message', async () => {
  const { host, groupId } = await withJoinedTurn('Never sent.')
  await host.restart()
  await host.call('group.resume', { groupId })
  expect(statesOf(await host.rest(groupId))).toEqual(['interrupted', 'completed', 'completed'])
  expect(host.model.requests.filter(({ latest }) => latest.includes('> two'))).toHaveLength(1)
})

test('a crash after a joined message is taken up resumes the turn once', async () => {
  const { host, groupId, first } = await withJoinedTurn('Begun.', silence)
  first.open()
  await host.model.asked('dev', 2)
  await host.restart()
  await host.call('group.resume', { groupId })
  const { dispatches } = await host.rest(groupId)
  expect(statesOf({ dispatches })).toEqual(['interrupted', 'interrupted', 'completed'])
  // Unknown side effects are kept with the first message's dispatch, and only its resumption heeds them.
  expect(dispatches[2].discussionId).toBe(dispatches[0].discussionId)
})

test('a context that fills up after a reply, through a message sent into the turn, delivers nothing again', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev'])
  const reply = gate('The paid reply.')
  host.model.script({ dev: ['Earlier.', reply, { error: [400, 'maximum context length'] }] })
  await host.say(groupId, 'one')
  await host.call('group.send', { groupId, text: 'two' })
  await host.model.asked('dev', 2)
  await host.call('group.send', { groupId, text: 'three' })
  const { dispatches } = await host.call('group.status', { groupId })
  await host.call('dispatch.sendNow', { dispatchId: dispatches.at(-1).id })
  reply.open()
  expect(statesOf(await host.rest(groupId))).toEqual(['completed', 'failed', 'failed'])
  expect(host.model.requests).toHaveLength(3)
  expect(await host.texts(groupId)).toContain('The paid reply.')
})
