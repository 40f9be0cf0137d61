// A host that was started for one command runs that command's work, and leaves all else as it was.
import { expect, test } from 'vitest'
import { answerGoals, goalOf } from '../support/goals.ts'
import { silence } from '../support/model.ts'
import { HOUR_MS, passTime } from '../support/outage.ts'
import { simulatedHost } from '../support/simulated.ts'

test.for([true, false])('with unattended %s, no other work, routine or queued run starts', async (unattended) => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', unattended })
  const busy = (await host.team(['boss', 'hand'], { mode: 'command', unattended })).groupId
  const target = { kind: 'group', id: busy }
  await host.call('routine.create', { name: 'Often', target, text: 'hi', cron: '*/5 * * * *', timeZone: 'UTC' })
  host.model.script({ boss: [silence] })
  const { id: cutOff } = await host.call('work.create', { groupId: busy, goal: 'cut off' })
  await host.model.asked('boss')

  host.options = { errand: new Set() }
  await host.restart()
  host.model.reset()
  host.model.otherwise = answerGoals
  const { ids } = await host.call('work.create', { groupId, goals: ['earlier', 'ours'] })
  await host.call('work.attend', { workId: ids[1] })
  await host.until('work.get', { workId: ids[1] }, ({ state }) => state === 'completed')
  await passTime(host, HOUR_MS)
  expect(new Set(host.model.requests.map(goalOf))).toEqual(new Set(['ours']))
  expect((await host.call('routine.list', {})).routines[0].runs).toEqual([])
  expect(await host.call('work.get', { workId: ids[0] })).toMatchObject({ state: 'queued', paused: false })
  // What it offers to resume is a work, since it can run nothing else.
  expect((await host.call('group.status', { groupId: busy })).needs).toMatchObject([
    { workId: cutOff, text: { en: expect.stringMatching(unattended ? /goes on when you start/ : /until you resume/) } },
  ])

  host.options = {}
  await host.restart()
  if (!unattended) await host.call('group.resume', { groupId })
  await host.until('work.get', { workId: ids[0] }, ({ state }) => state === 'completed')
})
