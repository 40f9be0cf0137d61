// A work whose agent has a fallback model, on another provider or on the same one.
import { describe, expect, test } from 'vitest'
import { silence } from '../support/model.ts'
import { anHourDown, BAD_KEY, DOWN, HOUR_MS, LIMITED, MINUTE_MS, notified, passTime } from '../support/outage.ts'
import { simulatedHost } from '../support/simulated.ts'

describe.for(['other', 'deepseek-official'])('with a fallback at %s', (provider) => {
  const fallbackModel = { provider, model: 'spare' }

  /** A captain whose two models answer as `replies` says at that moment. */
  async function captain(replies) {
    const host = await simulatedHost()
    const { groupId } = await host.team({ lead: { fallbackModel }, dev: {} }, { mode: 'command' })
    const nameOf = ({ body }) => (body.model === 'spare' ? 'spare' : 'main')
    host.model.otherwise = (request) => replies[nameOf(request)] ?? `Reply ${host.model.requests.length}.`
    const pass = async (ms) => {
      await passTime(host, ms)
      return host.model.requests.splice(0).map(nameOf)
    }
    return {
      host,
      groupId,
      /** Each gives the models that were asked meanwhile. */
      pass,
      ask: (ms = 0) => host.call('group.send', { groupId, text: 'Well?' }).then(() => pass(ms)),
      lastRun: async () => (await host.call('group.status', { groupId })).dispatches.at(-1),
    }
  }

  test('later turns leave the main model alone until its Retry-After, also across a restart', async () => {
    const replies = { main: { ...LIMITED, retryAfter: 900 } }
    const { host, ask } = await captain(replies)
    expect(await ask()).toEqual(['main', 'spare'])
    await host.restart()
    expect(await ask(899_000)).toEqual(['spare'])
    expect(await ask(1000)).toEqual(['spare'])
    delete replies.main
    expect([await ask(), await ask()]).toEqual([['main'], ['main']])
  })

  test('a silent model costs its time limit once an hour', async () => {
    const { ask } = await captain({ main: silence })
    expect(await ask(10 * MINUTE_MS)).toEqual(['main', 'spare'])
    for (let turns = 0; turns < 4; turns++) expect(await ask(16 * MINUTE_MS)).toEqual(['spare'])
    expect(await ask(10 * MINUTE_MS)).toEqual(['main', 'spare'])
  })

  test('a bad key is told once, and again if it goes bad anew', async () => {
    const replies = { main: BAD_KEY }
    const { host, ask } = await captain(replies)
    const told = async () => (await notified(host)).filter((text) => text.includes('API key'))
    for (let turns = 0; turns < 6; turns++) await ask(3 * MINUTE_MS)
    expect(await told()).toHaveLength(1)
    delete replies.main
    expect(await ask()).toEqual(['main'])
    replies.main = BAD_KEY
    await ask()
    expect(await told()).toHaveLength(2)
  })

  test("the main model's Retry-After holds when the fallback fails too", async () => {
    const { ask, pass } = await captain({ main: { ...LIMITED, retryAfter: 900 }, spare: DOWN })
    expect((await ask(899_000)).filter((name) => name === 'main')).toHaveLength(1)
    expect(await pass(10 * MINUTE_MS)).toContain('main')
  })

  test.for(['main', 'spare'])('with both down, a run goes on when %s is back', async (name) => {
    const replies = { main: DOWN, spare: DOWN }
    const { host, groupId, ask, pass, lastRun } = await captain(replies)
    await ask(HOUR_MS)
    delete replies[name]
    await pass(10 * MINUTE_MS)
    expect((await lastRun()).state).toBe('completed')
    expect((await host.texts(groupId)).filter((text) => text.includes('goes on with'))).toHaveLength(1)
  })

  test('with both down for 12 hours, a run gives up', async () => {
    const { ask, pass, lastRun } = await captain({ main: DOWN, spare: DOWN })
    await ask(11.8 * HOUR_MS)
    expect((await lastRun()).state).toBe('running')
    await pass(0.2 * HOUR_MS)
    expect(await lastRun()).toMatchObject({ state: 'failed', reason: { en: expect.stringContaining('12 hours') } })
  })

  test('after 12 hours without the main model, a fault of the fallback is still waited out', async () => {
    const replies = { main: DOWN }
    const { ask, pass, lastRun } = await captain(replies)
    for (let hours = 0; hours < 13; hours++) await ask(HOUR_MS)
    replies.spare = DOWN
    await ask()
    delete replies.spare
    await pass(10 * MINUTE_MS)
    expect((await lastRun()).state).toBe('completed')
  })

  test("the fallback's bad key is told once while a run waits for the main model", async () => {
    const { host, ask } = await captain({ main: DOWN, spare: BAD_KEY })
    await ask(HOUR_MS)
    expect(await notified(host)).toEqual([expect.stringContaining('API key')])
  })

  test("an hour's outage of both costs each provider at most 20 probes, and all runs go on after it", async () => {
    const host = await simulatedHost({ config: { maxConcurrentMembers: 2 } })
    const { probes, status } = await anHourDown(host, 12, { fallbackModel })
    expect(probes).toBeLessThanOrEqual(provider === 'other' ? 40 : 20)
    expect(status.work.state).toBe('completed')
  })
})
