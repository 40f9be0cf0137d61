import { expect, test } from 'vitest'
import { gate } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'
import { statesOf } from '../support/suite.ts'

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
