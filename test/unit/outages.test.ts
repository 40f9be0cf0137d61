// A work rides out its provider's faults.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate as settle } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { call, gate, silence } from '../support/model.ts'
import { anHourDown, DOWN, HOUR_MS, MINUTE_MS, passTime, untilWaiting } from '../support/outage.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, bash, complete, plan, result, statesOf } from '../support/suite.ts'

const OTHER = { provider: 'other', model: 'other' }
const BAD_KEY = { error: [401, 'Invalid key sk-123'] }

/** A work whose owner has run a command, and then gets `fault` until the test says otherwise. */
async function inTrouble(fault, { dev = {}, config, settings } = {}) {
  const host = await simulatedHost({ config: { maxWorkRecoveries: 0, ...config } })
  const team = await host.team({ lead: {}, dev }, { mode: 'command', replyAllowance: 3, ...settings })
  host.model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [bash('echo once >> log')] })
  host.model.otherwise = fault
  await host.call('group.send', { groupId: team.groupId, text: 'go' })
  await host.model.asked('dev', 2)
  await settle()
  return { host, model: host.model, ...team }
}

async function expectFinished({ host, groupId, workspace }) {
  const { work } = await host.rest(groupId)
  expect(work.state).toBe('completed')
  expect(await readFile(join(workspace, 'log'), 'utf8')).toBe('once\n')
  expect(host.model.of('lead')).toHaveLength(2)
  expect(new Set(host.model.of('dev').map(({ sessionId }) => sessionId)).size).toBe(1)
}

const runOf = async ({ host, groupId }) => (await host.call('group.status', { groupId })).dispatches.at(-1)
const notified = async (host) => (await host.call('notification.list', {})).notifications.map(({ text }) => text.en)

test.for([
  ['down', DOWN],
  ['rate-limited', { error: [429, 'Slow down'] }],
  ['cut', { text: 'Half', finish: 'cut' }],
  ['silent', silence],
])('a provider that is %s for hours costs no repeat, reply, run time or turn of the captain', async ([kind, fault]) => {
  const work = await inTrouble(fault)
  const { host, model, groupId } = work
  await passTime(host, 3 * HOUR_MS)
  expect(await runOf(work)).toMatchObject({ state: 'running', fault: { kind } })
  expect((await host.call('group.status', { groupId })).needs).toEqual([])
  model.otherwise = result()
  await passTime(host, 15 * MINUTE_MS)
  await expectFinished(work)
  expect(model.of('dev').at(-1).raw).toBe(model.of('dev')[1].raw)
  expect(await host.texts(groupId)).not.toContain('Half')
})

test('the delays grow from seconds to five minutes, and the page is told each', async () => {
  const work = await inTrouble(DOWN)
  const seconds = []
  while (seconds.length < 7) {
    const { wait } = await runOf(work)
    expect(wait.fault).toEqual({ kind: 'down', provider: 'deepseek-official', status: 503, message: 'Overloaded' })
    seconds.push((wait.nextTryAt - work.host.clock.now()) / 1000)
    await passTime(work.host, wait.nextTryAt - work.host.clock.now())
  }
  expect(seconds).toEqual([2, 6, 18, 54, 162, 300, 300])
})

test("an hour's outage costs at most 20 probes, however many runs wait, and none holds a slot", async () => {
  const { probes, status } = await anHourDown(await simulatedHost(), 12)
  expect(probes).toBeLessThanOrEqual(20)
  expect(status.work.state).toBe('completed')
})

test('Retry-After holds every run on that provider, also across a restart', async () => {
  const work = await inTrouble({ error: [429, 'Slow down'], retryAfter: 900 })
  const { host, model, groupId } = work
  model.otherwise = result()
  await host.restart()
  await host.call('group.resume', { groupId })
  await passTime(host, 899_000)
  expect(model.of('dev')).toHaveLength(2)
  await passTime(host, 1000)
  await expectFinished(work)
  expect(model.of('dev')[2].latest).toContain("don't repeat a call that succeeded")
})

test('a restart that brings a new key has it tried at once, and nobody is told of the old one again', async () => {
  const work = await inTrouble(BAD_KEY, { settings: { unattended: true } })
  await untilWaiting(work.host, work.groupId)
  work.model.otherwise = result()
  await work.host.restart()
  await expectFinished(work)
  expect((await notified(work.host)).filter((text) => text.includes('API key'))).toHaveLength(1)
})

test('after 12 hours the assignment waits for the human, and Retry takes it up', async () => {
  const work = await inTrouble(DOWN, { settings: { replyAllowance: 4 } })
  const { host, model, groupId } = work
  await passTime(host, 11.8 * HOUR_MS)
  expect((await runOf(work)).state).toBe('running')
  await passTime(host, HOUR_MS)
  const failed = await runOf(work)
  expect(failed).toMatchObject({
    state: 'failed',
    canRetry: true,
    reason: { en: expect.stringMatching(/HTTP 503.*12 hours/) },
  })
  expect((await host.rest(groupId)).needs).toMatchObject([{ kind: 'assignment' }])
  model.otherwise = result()
  await host.call('dispatch.retry', { dispatchId: failed.id })
  await expectFinished(work)
})

test.for([
  [BAD_KEY, /did not accept the API key \(HTTP 401\)\. Correct the key/],
  [{ error: [402, 'Insufficient Balance'] }, /out of credit \(HTTP 402: Insufficient Balance\)\. Top it up/],
])('of %j the human is told at once and once, and a slow probe notices the mending', async ([fault, words]) => {
  const work = await inTrouble(fault)
  const { host, model, groupId } = work
  expect((await untilWaiting(host, groupId)).needs).toMatchObject([
    { kind: 'provider', text: { en: expect.stringMatching(words) } },
  ])
  await passTime(host, 13 * HOUR_MS)
  expect(model.of('dev')).toHaveLength(2 + 13 * 12)
  expect(await notified(host)).toEqual([expect.stringMatching(words)])
  model.otherwise = result()
  await passTime(host, 5 * MINUTE_MS)
  await expectFinished(work)
})

test.for([
  ['says to try now', ({ host }, dispatchId) => host.call('dispatch.retry', { dispatchId })],
  ['gives the agent another model', ({ host, ids }) => host.call('agent.update', { agentId: ids.dev, model: OTHER })],
])('a wait ends at once when the human %s', async ([, mend]) => {
  const work = await inTrouble(BAD_KEY)
  work.model.otherwise = result()
  await mend(work, (await runOf(work)).id)
  await expectFinished(work)
  expect(work.model.of('dev').length).toBeLessThanOrEqual(4)
})

test('with the fallback down as well, a run waits for the model that can come back', async () => {
  const work = await inTrouble(({ body }) => (body.model === 'other' ? BAD_KEY : DOWN), {
    dev: { fallbackModel: OTHER },
  })
  expect((await runOf(work)).wait.fault).toMatchObject({ provider: 'deepseek-official', kind: 'down' })
  work.model.otherwise = ({ body }) => (body.model === 'other' ? BAD_KEY : result())
  await passTime(work.host, MINUTE_MS)
  await expectFinished(work)
})

test('Pause holds a wait until Resume, and Stop ends it', async () => {
  const work = await inTrouble(DOWN)
  const { host, model, groupId } = work
  await host.call('group.pause', { groupId })
  await passTime(host, HOUR_MS)
  expect(model.of('dev')).toHaveLength(2)
  expect((await host.rest(groupId)).needs).toMatchObject([{ kind: 'paused' }])
  await host.call('group.resume', { groupId })
  await model.asked('dev', 3)
  await untilWaiting(host, groupId)
  await host.call('group.stop', { groupId })
  await passTime(host, HOUR_MS)
  expect(model.of('dev')).toHaveLength(3)
  expect((await runOf(work)).state).toBe('cancelled')
})

test("a request that always fails doesn't keep the others from their provider", async () => {
  const host = await simulatedHost()
  const reader = { permission: 'read-only' }
  const { groupId } = await host.team({ lead: {}, dev: reader, qa: reader }, { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev'), assign('b', 'qa'))], qa: [DOWN, DOWN] })
  host.model.otherwise = ({ who }) => (who === 'dev' ? DOWN : result())
  await host.call('group.send', { groupId, text: 'go' })
  await untilWaiting(host, groupId, 2)
  await passTime(host, HOUR_MS)
  expect(statesOf(await host.call('group.status', { groupId }))).toEqual(['completed', 'running', 'completed'])
  expect(host.model.of('dev').length).toBeLessThan(20)
})

test("a captain's first turn, a reviewer and a helper wait too", async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team({ lead: {}, dev: { helper: true }, qa: {} }, { mode: 'command' })
  host.model.script({
    lead: [DOWN, plan(assign('a', 'dev', { reviewer: 'qa' })), complete()],
    dev: [call('cohort_helper', { task: 'Look.' }), result()],
    helper: [...Array(9).fill(DOWN), 'Seen.'],
    qa: [DOWN, assess()],
  })
  await host.call('group.send', { groupId, text: 'go' })
  await passTime(host, HOUR_MS)
  expect(statesOf(await host.rest(groupId))).toEqual(Array(4).fill('completed'))
  expect(host.model.of('dev')[1].latest).toContain('Seen.')
})

test('memberTimeoutMs counts the time since the last progress', async () => {
  const host = await simulatedHost({ config: { memberTimeoutMs: MINUTE_MS } })
  const { groupId } = await host.team(['dev'])
  const steps = [1, 2, 3].map((step) => gate(bash(`echo ${step}`)))
  host.model.script({ dev: [...steps, silence] })
  await host.call('group.send', { groupId, text: 'go' })
  for (const [index, step] of steps.entries()) {
    await host.model.asked('dev', index + 1)
    await passTime(host, 50_000)
    step.open()
  }
  await host.model.asked('dev', 4)
  await passTime(host, 59_000)
  expect((await host.call('group.feed', { groupId })).live).toMatchObject([
    { trouble: { en: 'deepseek-official has sent nothing for over 30 seconds.' } },
  ])
  await passTime(host, 1000)
  expect((await host.rest(groupId)).dispatches).toMatchObject([
    {
      state: 'timed-out',
      canRetry: true,
      reason: { en: expect.stringContaining('deepseek-official is not answering') },
    },
  ])
})

test('a run goes straight to its fallback while an outage lasts, and tries its own model once a try is due', async () => {
  const { host, model, groupId, ids } = await inTrouble(BAD_KEY)
  await host.call('group.stop', { groupId })
  await host.call('agent.update', { agentId: ids.lead, fallbackModel: OTHER })
  model.reset()
  await host.say(groupId, 'Are you there?')
  await passTime(host, 5 * MINUTE_MS)
  await host.say(groupId, 'And now?')
  expect(model.requests.map(({ body }) => body.model)).toEqual(['other', 'deepseek-v4-flash'])
})

test('a command that hangs times out, and the captain hears of it once', async () => {
  const host = await simulatedHost()
  const { groupId, workspace } = await host.team(['lead', 'dev'], { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev'))], dev: [bash('echo once >> log; exec sleep 60')] })
  await host.call('group.send', { groupId, text: 'go' })
  await expect.poll(() => readFile(join(workspace, 'log'), 'utf8')).toBe('once\n')
  await passTime(host, 10 * MINUTE_MS)
  expect((await host.rest(groupId)).dispatches[1].state).toBe('timed-out')
  expect(host.model.of('lead')[1].latest.match(/ended timed-out/g)).toHaveLength(1)
})

test('when the probe is cancelled, another run takes its place', async () => {
  const host = await simulatedHost()
  const reader = { permission: 'read-only' }
  const { groupId } = await host.team({ lead: {}, dev: reader, qa: reader }, { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev'), assign('b', 'qa'))] })
  host.model.otherwise = DOWN
  await host.call('group.send', { groupId, text: 'go' })
  await untilWaiting(host, groupId, 2)
  host.model.otherwise = silence
  await passTime(host, 2000)
  const { dispatches } = await untilWaiting(host, groupId, 1)
  const [probe, other] = [false, true].map((waits) => dispatches.findLast(({ wait }) => Boolean(wait) === waits))
  expect(other.wait.nextTryAt).toBeNull()
  host.model.otherwise = ({ who }) => (who === 'lead' ? 'I see.' : result())
  await host.call('dispatch.cancel', { dispatchId: probe.id })
  expect((await host.rest(groupId)).dispatches.find(({ id }) => id === other.id).state).toBe('completed')
})
