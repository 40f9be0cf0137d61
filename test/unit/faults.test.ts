import { expect, test } from 'vitest'
import { gate } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assign, plan, statesOf } from '../support/suite.ts'

test("a fault while a run's end is stored fails that run visibly, and the next one goes on", async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev'])
  host.disk.exec(
    "CREATE TRIGGER fault BEFORE INSERT ON messages WHEN new.text = 'poison' BEGIN SELECT raise(ABORT, 'A bug'); END",
  )
  host.model.script({ dev: ['poison'] })
  await host.say(groupId, 'one')
  expect(statesOf(await host.say(groupId, 'two'))).toEqual(['failed', 'completed'])
  expect(await host.texts(groupId)).toContain('dev failed: Cohort could not record its end: A bug')
  expect(host.faults.splice(0)).toHaveLength(1)
})

test('a reply that arrives while the disk is full is stored once there is room', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev'])
  const reply = gate('The reply.')
  host.model.script({ dev: [reply] })
  await host.call('group.send', { groupId, text: 'go' })
  await host.model.asked('dev')
  host.disk.exec(
    "CREATE TRIGGER full BEFORE INSERT ON messages BEGIN SELECT raise(ABORT, 'database or disk is full'); END",
  )
  reply.open()
  await expect.poll(() => host.faults.splice(0)).toHaveLength(1)

  host.disk.exec('DROP TRIGGER full')
  host.clock.advance(5000)
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
  expect(await host.texts(groupId)).toEqual(['go', 'The reply.'])
})

const FILL_DISK =
  "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT raise(ABORT, 'database or disk is full'); END"

test.for(['a request', 'a while'])('a start-up on a full disk is finished by %s, once there is room', async (cause) => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev'])
  host.model.script({ dev: [gate()] })
  await host.call('group.send', { groupId, text: 'go' })
  await host.model.asked('dev')
  host.process.kill()
  host.disk.exec(FILL_DISK)
  host.start()
  await expect(host.call('group.resume', { groupId })).rejects.toMatchObject({ code: 'storage-full' })
  expect(await host.texts(groupId)).toEqual(['go'])

  host.disk.exec('DROP TRIGGER full')
  if (cause === 'a request') await host.call('group.markRead', { groupId })
  else host.clock.advance(5000)
  await expect.poll(() => host.disk.prepare('SELECT state FROM dispatches').get().state).toBe('interrupted')
  await host.call('group.resume', { groupId })
  expect(statesOf(await host.rest(groupId))).toEqual(['interrupted', 'completed'])
  expect(new Set(host.faults.splice(0).map(({ message }) => message))).toEqual(new Set(['database or disk is full']))
})

test('Stop on a full disk ends the running turns, and nothing starts once there is room', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['lead', 'dev', 'qa'], { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev'), assign('b', 'qa'))], dev: [gate()] })
  await host.call('group.send', { groupId, text: 'go' })
  const { sessionId } = await host.model.asked('dev')
  await host.until('group.status', { groupId }, (status) => statesOf(status)[0] === 'completed')
  host.disk.exec(FILL_DISK)
  expect(await host.call('group.stop', { groupId })).toEqual({ saved: false })
  expect(host.process.host.sessions.get(sessionId).turn).toBeNull()

  await expect.poll(() => host.clock.timers.size).toBeGreaterThan(1)
  host.disk.exec('DROP TRIGGER full')
  host.clock.advance(5000)
  const status = await host.rest(groupId)
  expect([status.work.state, ...statesOf(status)]).toEqual(['stopped', 'completed', 'cancelled', 'cancelled'])
  expect(host.model.requests).toHaveLength(2)
  expect(new Set(host.faults.splice(0).map(({ message }) => message))).toEqual(new Set(['database or disk is full']))
})

test('a request that a crash cut off after its commit is finished when it is repeated', async () => {
  const host = await simulatedHost()
  const { id: agentId } = await host.agent('dev')
  host.process.host.openSession = () => new Promise(() => {})
  void host.call('chat.create', { agentId }, 'once')
  await host.until('chat.list', {}, ({ chats }) => chats.length > 0)
  await host.restart()
  const { sessionId } = await host.call('chat.create', { agentId }, 'once')
  expect(host.process.host.sessions.has(sessionId)).toBe(true)
  expect((await host.call('chat.list', {})).chats).toHaveLength(1)
})
