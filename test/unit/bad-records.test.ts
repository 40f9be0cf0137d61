import { expect, test } from 'vitest'
import { command, silence } from '../support/model.ts'
import { simulatedHost } from '../support/simulated.ts'

test('a queued run that cannot be started fails, and the next one runs', async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['dev', 'qa'])
  host.disk.exec(`CREATE TRIGGER broken BEFORE UPDATE ON dispatches WHEN new.agentId = '${ids.dev}'
    AND new.state = 'delivered' BEGIN SELECT raise(ABORT, 'broken'); END`)
  const { dispatches } = await host.say(groupId, '#dev #qa hello')
  expect(dispatches.map(({ state }) => state)).toEqual(['failed', 'completed'])
  expect(host.faults.splice(0)).toHaveLength(1)
})

test('a work that cannot be read stops neither start-up, the lists nor another group', async () => {
  const host = await simulatedHost()
  const broken = await host.team(['lead', 'dev'], { mode: 'command' })
  const sound = await host.team(['qa'])
  const plan = command(
    { op: 'open', goal: 'Go.' },
    ...['a', 'b'].map((key) => ({ op: 'assign', key, owner: 'dev', requirements: `Do ${key}.` })),
  )
  host.model.script({ lead: [plan], dev: [silence] })
  await host.call('group.send', { groupId: broken.groupId, text: 'go' })
  await host.model.asked('dev')
  host.disk.exec(`UPDATE assignments SET "after" = 'not JSON'`)
  await host.restart()

  expect((await host.call('group.list', {})).groups).toHaveLength(2)
  await host.call('inbox.list', {})
  expect((await host.say(sound.groupId, 'hello')).dispatches).toMatchObject([{ state: 'completed' }])
  expect(await host.texts(broken.groupId)).toContainEqual(expect.stringContaining('could not record its end'))
  expect(host.faults.splice(0)).not.toEqual([])
})
