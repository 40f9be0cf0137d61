import { expect, test } from 'vitest'
import { ask, crew } from '../support/crew.ts'
import { gate, silence } from '../support/model.ts'
import { DOWN, HOUR_MS, passTime } from '../support/outage.ts'
import { simulatedHost } from '../support/simulated.ts'
import { bash } from '../support/suite.ts'

const BAD_KEY = { error: [401, 'Invalid key'] }
const APPROVAL = bash('deploy', { sandbox_permissions: 'all', justification: 'Needed.' })

async function withRoutine(now, schedule) {
  const host = await simulatedHost({ config: { memberTimeoutMs: HOUR_MS } })
  host.clock.time = Date.parse(now)
  const { groupId } = await host.team(['dev'])
  await host.call('routine.create', {
    name: 'Report',
    target: { kind: 'group', id: groupId },
    text: 'Report.',
    timeZone: 'America/New_York',
    ...schedule,
  })
  const routine = async () => (await host.call('routine.list', {})).routines[0]
  async function pass(hours) {
    for (let half = 0; half < 2 * hours; half++) {
      host.clock.advance(HOUR_MS / 2)
      await host.rest(groupId)
    }
  }
  return {
    host,
    groupId,
    routine,
    pass,
    runs: async () =>
      (await routine()).runs
        .toReversed()
        .map(({ startedAt, state }) => `${new Date(startedAt).toISOString().slice(5, 16)} ${state}`),
  }
}

test('a time that daylight saving skips runs once that day', async () => {
  const { pass, runs } = await withRoutine('2026-03-07T00:00Z', { cron: '30 2 * * *' })
  await pass(72)
  expect(await runs()).toEqual(['03-07T07:30 completed', '03-08T07:00 completed', '03-09T06:30 completed'])
})

test('a time that daylight saving repeats runs once that day', async () => {
  const { pass, runs } = await withRoutine('2026-10-31T00:00Z', { cron: '30 1 * * *' })
  await pass(72)
  expect(await runs()).toEqual(['10-31T05:30 completed', '11-01T05:30 completed', '11-02T06:30 completed'])
})

test('the times missed while the host was down give one run', async () => {
  const { host, pass, runs } = await withRoutine('2026-01-01T00:00Z', { cron: '0 9 * * *' })
  host.process.kill()
  host.clock.time += 120 * HOUR_MS
  host.start()
  await host.call('routine.list', {})
  await pass(2)
  expect(await runs()).toEqual(['01-06T00:00 completed'])
})

test('a routine never overlaps itself', async () => {
  const { host, groupId, runs } = await withRoutine('2026-01-01T00:00Z', { cron: '*/10 * * * *' })
  const slow = gate()
  host.model.script({ dev: [slow] })
  host.clock.advance(HOUR_MS / 6)
  await host.model.asked('dev')
  host.clock.advance(HOUR_MS / 6)
  slow.open()
  await host.rest(groupId)
  expect(await runs()).toEqual(['01-01T00:10 completed', '01-01T00:20 skipped'])
})

const OPEN = { settings: { mode: 'open' }, text: '#dev go' }
const GOAL = { asGoal: true }
const BEHIND = { asGoal: true, ahead: true }

test.for([
  ['a message whose captain thinks', false, { lead: [silence] }],
  ['a message to a paused group', true, {}, { paused: true }],
  ['a message whose captain has a bad key', true, { lead: [BAD_KEY] }],
  ['a discussion whose member thinks', false, { dev: [silence] }, OPEN],
  ['a discussion that waits for an approval', true, { dev: [APPROVAL] }, OPEN],
  ['a chat whose agent thinks', false, { dev: [silence] }, { inChat: true }],
  ['a chat that waits for an approval', true, { dev: [APPROVAL] }, { inChat: true }],
  ['a work whose provider is down', false, { dev: [DOWN] }, GOAL],
  ['a work behind a bad key', true, { dev: [BAD_KEY] }, GOAL],
  ['a goal in a paused queue', true, {}, { ...GOAL, paused: true }],
  ['a goal queued behind a work that runs', false, { dev: [silence] }, BEHIND],
  ['a goal queued behind a question in its folder', true, { lead: [ask] }, BEHIND],
  ['a goal queued behind a bad key', true, { dev: [BAD_KEY] }, BEHIND],
])('a skip for %s counts as a failure: %s', async ([, isStuck, replies, how = {}]) => {
  const { settings, text = 'Go.', asGoal, inChat, paused, ahead } = how
  const { host, model, groupId, ids, add } = await crew(settings)
  model.script(replies)
  if (paused) await host.call('group.pause', { groupId })
  if (ahead) await add(['Ahead.'])
  const target = inChat ? { kind: 'agent', id: ids.dev } : { kind: 'group', id: groupId }
  host.clock.time = Date.parse('2027-01-01T00:00:58Z')
  await host.call('routine.create', { name: 'Often', cron: '* * * * *', timeZone: 'UTC', text, asGoal, target })
  await passTime(host, 2000)
  for (const who of Object.keys(replies)) await model.asked(who)
  model.otherwise = DOWN
  await passTime(host, 60_000)
  const [{ state, reason }] = (await host.call('routine.list', {})).routines[0].runs
  expect([state, reason.en.includes('counts as a failure')]).toEqual(['skipped', isStuck])
})

test('three failures in a row turn it off, with a notification', async () => {
  const { host, pass, routine } = await withRoutine('2026-01-01T00:00Z', { cron: '0 * * * *' })
  const failure = { error: [400, 'Broken'] }
  host.model.script({ dev: [failure, failure, 'ok', failure, failure, failure] })
  await pass(10)
  expect([host.model.requests.length, (await routine()).enabled]).toEqual([6, false])
  expect((await host.call('notification.list', {})).notifications.at(-1).text.en).toContain(
    '"Report" failed 3 times in a row',
  )
})

test.for([
  [{ cron: '61 * * * *' }, '"61 * * * *" is not a schedule'],
  [{ cron: '0 0 30 2 *' }, '"0 0 30 2 *" never comes due'],
  [{ cron: '0 9 * * *', timeZone: 'Beijing' }, '"Beijing" is not a time zone'],
])('%j is refused by name', async ([schedule, message]) => {
  await expect(withRoutine('2026-01-01T00:00Z', schedule)).rejects.toThrow(message)
})

test('a routine that falls due while the disk is full runs once there is room', async () => {
  const { host, pass, runs } = await withRoutine('2026-01-01T13:59:59Z', { cron: '0 9 * * *' })
  host.disk.exec(
    "CREATE TRIGGER full BEFORE INSERT ON routineRuns BEGIN SELECT raise(ABORT, 'database or disk is full'); END",
  )
  host.clock.advance(1000)
  expect(host.faults.splice(0)).toHaveLength(1)
  host.disk.exec('DROP TRIGGER full')
  await pass(1)
  expect(await runs()).toEqual(['01-01T14:00 completed'])
})

test('a date and time runs once, in its zone', async () => {
  const { pass, runs, routine } = await withRoutine('2027-01-05T00:00Z', { cron: '2027-01-05 09:00:00' })
  expect((await routine()).nextRuns).toEqual([Date.parse('2027-01-05T14:00Z')])
  await pass(48)
  expect([await runs(), (await routine()).nextRuns]).toEqual([['01-05T14:00 completed'], []])
})

test.for([
  [{ cron: '2026-01-01 00:00:00' }, 'completed'],
  [{ cron: 'nonsense' }, 'completed'],
  [{ timeZone: 'Gone/Away' }, 'completed'],
  [{ text: null }, 'failed'],
])('a stored routine with %j harms neither the list nor the others', async ([stored, state]) => {
  const { host, pass, runs, routine } = await withRoutine('2026-01-01T13:00Z', { cron: '0 9 * * *' })
  const { id, nextRuns: _next, runs: _runs, retryableRunId: _retryable, ...settings } = await routine()
  await host.call('routine.create', { ...settings, cron: '10:00' })
  host.disk.prepare('UPDATE routines SET settings = ? WHERE id = ?').run(JSON.stringify({ ...settings, ...stored }), id)
  await host.restart()
  await pass(3)
  expect(await runs()).toEqual([`01-01T14:00 ${state}`])
  expect((await host.call('routine.list', {})).routines[1].runs).toMatchObject([{ state: 'completed' }])
  expect(host.faults.splice(0)).toHaveLength(state === 'failed' ? 1 : 0)
})
