// A work rides out its provider's faults.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate as settle } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { call, gate, silence } from '../support/model.ts'
import {
  anHourDown,
  BAD_KEY,
  DOWN,
  HOUR_MS,
  LIMITED,
  MINUTE_MS,
  notified,
  passTime,
  retried,
  untilWaiting,
} from '../support/outage.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, bash, complete, plan, result, statesOf } from '../support/suite.ts'

const OTHER = { provider: 'other', model: 'other' }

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

/** A work whose two assignments both wait for a provider that is down. */
async function twoWaiting() {
  const host = await simulatedHost()
  const reader = { permission: 'read-only' }
  const { groupId } = await host.team({ lead: {}, dev: reader, qa: reader }, { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev'), assign('b', 'qa'))] })
  host.model.otherwise = DOWN
  await host.call('group.send', { groupId, text: 'go' })
  await untilWaiting(host, groupId, 2)
  return { host, groupId }
}

async function expectFinished({ host, groupId, workspace }) {
  const { work } = await host.rest(groupId)
  expect(work.state).toBe('completed')
  expect(await readFile(join(workspace, 'log'), 'utf8')).toBe('once\n')
  expect(host.model.of('lead')).toHaveLength(2)
  expect(new Set(host.model.of('dev').map(({ sessionId }) => sessionId)).size).toBe(1)
}

const runOf = async ({ host, groupId }) => (await host.call('group.status', { groupId })).dispatches.at(-1)

test.for([
  ['down', DOWN],
  ['rate-limited', LIMITED],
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
  const texts = await host.texts(groupId)
  expect(texts).not.toContain('Half')
  expect(texts.filter((text) => /^dev waited [23]h \d+m for a model, and has gone on/.test(text))).toHaveLength(1)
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
  const work = await inTrouble({ ...LIMITED, retryAfter: 900 })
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
  await work.model.asked('dev', 3)
  // The captain may still have the old model.
  await passTime(work.host, 5 * MINUTE_MS)
  await expectFinished(work)
  expect(work.model.of('dev')).toHaveLength(3)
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
  const { host, groupId } = await twoWaiting()
  host.model.otherwise = silence
  await passTime(host, 2000)
  const { dispatches } = await untilWaiting(host, groupId, 1)
  const [probe, other] = [false, true].map((waits) => dispatches.findLast(({ wait }) => Boolean(wait) === waits))
  expect(other.wait.nextTryAt).toBeNull()
  host.model.otherwise = ({ who }) => (who === 'lead' ? 'I see.' : result())
  await host.call('dispatch.cancel', { dispatchId: probe.id })
  expect((await host.rest(groupId)).dispatches.find(({ id }) => id === other.id).state).toBe('completed')
})

/** A group for each handle, whose captain has met `fault` and waits. */
async function captainsWaiting(fault, handles) {
  const host = await simulatedHost()
  host.model.otherwise = fault
  const groupIds = []
  for (const handle of handles) {
    const { groupId } = await host.team([handle, `${handle}-mate`], { mode: 'command' })
    await host.call('group.send', { groupId, text: 'go' })
    await untilWaiting(host, groupId)
    groupIds.push(groupId)
  }
  return { host, model: host.model, groupIds }
}

test("a probe that is paused between DSH's own retries gives way to another", async () => {
  const work = await inTrouble(DOWN)
  const { host, model } = work
  const other = await host.team(['other', 'mate'], { mode: 'command' })
  await host.call('group.send', { groupId: other.groupId, text: 'go' })
  await untilWaiting(host, other.groupId)
  const probe = gate(retried(DOWN))
  model.script({ dev: [probe], other: ['Here.'] })
  await passTime(host, 2000)
  await host.call('group.pause', { groupId: work.groupId })
  probe.open()
  await passTime(host, MINUTE_MS)
  expect(await host.texts(other.groupId)).toContain('Here.')
  expect(model.of('dev')).toHaveLength(3)
})

test.for([true, false])('a probe that gets no slot gives way to another (paused: %s)', async (isPaused) => {
  const work = await inTrouble(DOWN, { config: { maxConcurrentMembers: 1 } })
  const { host, model } = work
  model.script({ busy: [silence], other: ['Here.'] })
  const busy = await host.team({ busy: { model: OTHER } })
  const other = await host.team(['other', 'mate'], { mode: 'command' })
  for (const { groupId } of [busy, other]) await host.call('group.send', { groupId, text: 'go' })
  await untilWaiting(host, other.groupId)
  await passTime(host, 2000)
  if (isPaused) await host.call('group.pause', { groupId: work.groupId })
  await passTime(host, MINUTE_MS)
  expect(await host.texts(other.groupId)).toContain('Here.')
})

test.for([
  ['has yet to be the probe', 0],
  ['has been the probe', MINUTE_MS],
])("Pause holds a captain's turn for the human's own words that %s", async ([, waitedMs]) => {
  const { host, model, groupId } = await inTrouble(DOWN)
  model.reset()
  model.otherwise = DOWN
  await host.call('group.send', { groupId, text: 'How far are you?' })
  await untilWaiting(host, groupId, 2)
  await passTime(host, waitedMs)
  await host.call('group.pause', { groupId })
  model.reset()
  await passTime(host, HOUR_MS)
  expect(model.requests).toEqual([])
  await host.call('group.resume', { groupId })
  await model.asked('lead')
})

test('what the human writes during a pause gets one try', async () => {
  const { host, model, groupId } = await inTrouble(DOWN)
  await host.call('group.pause', { groupId })
  model.reset()
  model.otherwise = DOWN
  await host.call('group.send', { groupId, text: 'How far are you?' })
  await passTime(host, HOUR_MS)
  expect(model.requests.map(({ who }) => who)).toEqual(['lead'])
})

test('every run that waits shows the latest fault, from the first answer to a probe', async () => {
  const { host, model, groupIds } = await captainsWaiting(BAD_KEY, ['one', 'two'])
  const shown = async () => {
    await settle()
    const statuses = await Promise.all(groupIds.map((groupId) => host.call('group.status', { groupId })))
    return statuses.map(({ dispatches: [{ fault, wait }], needs }) => [fault.status, wait?.fault.status, needs.length])
  }
  const last = gate(DOWN)
  model.script({ one: [retried(LIMITED), last] })
  await host.call('dispatch.retry', { dispatchId: (await runOf({ host, groupId: groupIds[0] })).id })
  expect(await shown()).toEqual([
    [429, undefined, 0],
    [429, 429, 0],
  ])
  last.open()
  expect(await shown()).toEqual([
    [503, 503, 0],
    [503, 503, 0],
  ])
})

test('after 12 hours every captain that waits gives up, the human hears of each, and Retry takes it up', async () => {
  const { host, model, groupIds } = await captainsWaiting(DOWN, ['one', 'two', 'three'])
  const runs = () => Promise.all(groupIds.map((groupId) => runOf({ host, groupId })))
  await passTime(host, 11.8 * HOUR_MS)
  expect((await runs()).map(({ state }) => state)).toEqual(Array(3).fill('running'))
  await passTime(host, 0.2 * HOUR_MS)
  const failed = await runs()
  expect(failed.map(({ state }) => state)).toEqual(Array(3).fill('failed'))
  expect((await notified(host)).filter((text) => text.includes('12 hours'))).toHaveLength(3)
  model.reset()
  await passTime(host, HOUR_MS)
  expect(model.requests).toEqual([])
  await host.call('dispatch.retry', { dispatchId: failed[0].id })
  expect(statesOf(await host.rest(groupIds[0]))).toEqual(['failed', 'completed'])
})

test('after 12 hours every assignment that waits is parked, and no captain is woken', async () => {
  const { host, groupId } = await twoWaiting()
  await passTime(host, 12 * HOUR_MS)
  const status = await host.call('group.status', { groupId })
  expect(statesOf(status)).toEqual(['completed', 'failed', 'failed'])
  expect(status.needs).toMatchObject([{ kind: 'assignment' }, { kind: 'assignment' }])
})

test('a reply may stream for longer than memberTimeoutMs', async () => {
  const host = await simulatedHost({ config: { memberTimeoutMs: MINUTE_MS } })
  const { groupId } = await host.team(['dev'])
  async function* slowly() {
    for (const word of ['Slow ', 'but ', 'never ', 'still.']) {
      await new Promise((resolve) => host.clock.after(50_000, resolve))
      yield word
    }
  }
  host.model.script({ dev: [{ text: slowly() }] })
  await host.call('group.send', { groupId, text: 'go' })
  await host.model.asked('dev')
  await passTime(host, 200_000)
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
  expect(await host.texts(groupId)).toContain('Slow but never still.')
})
