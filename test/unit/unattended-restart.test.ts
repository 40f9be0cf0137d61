// In an unattended group, a restart needs no click.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { crew, PARALLEL } from '../support/crew.ts'
import { goalOf } from '../support/goals.ts'
import { silence } from '../support/model.ts'
import { HOUR_MS, passTime } from '../support/outage.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assess, assign, bash, complete, plan, result, statesOf } from '../support/suite.ts'

async function unattended(mode, script) {
  const host = await simulatedHost({ config: { maxWorkRecoveries: 0 } })
  const team = await host.team(['lead', 'dev', 'qa'], { mode, unattended: true })
  host.model.script(script)
  await host.call('group.send', { groupId: team.groupId, text: mode === 'open' ? '#dev go' : 'go' })
  return { host, log: () => readFile(join(team.workspace, 'log'), 'utf8'), ...team }
}

test('a captain, an owner and a reviewer that were waiting for the model each go on', async () => {
  const { host, groupId, log } = await unattended('command', {
    lead: [silence, plan(assign('a', 'dev', { reviewer: 'qa' })), complete()],
    dev: [bash('echo once >> log'), silence, result()],
    qa: [silence, assess()],
  })
  for (const [who, count] of [
    ['lead', 1],
    ['dev', 2],
    ['qa', 1],
  ]) {
    await host.model.asked(who, count)
    await host.restart()
  }
  expect(await host.rest(groupId)).toMatchObject({ work: { state: 'completed' }, needs: [] })
  expect(await log()).toBe('once\n')
  expect(host.model.of('lead')).toHaveLength(3)
  expect((await host.call('notification.list', {})).notifications.map(({ kind }) => kind)).not.toContain('interruption')
})

test.for(['open', 'command'])(
  'in %s mode, a command that was cut off is parked until the human confirms',
  async (mode) => {
    const { host, groupId, log } = await unattended(mode, {
      lead: [plan(assign('a', 'dev')), complete()],
      dev: [bash('echo once >> log; exec sleep 5'), mode === 'open' ? 'Done.' : result()],
    })
    await expect.poll(() => log().catch(() => '')).toBe('once\n')
    const calls = host.model.requests.length
    await host.restart()
    const [need, ...others] = (await host.rest(groupId)).needs
    expect([need.kind, others]).toEqual(['unknown-effects', []])
    expect(host.model.requests).toHaveLength(calls)
    await host.call('dispatch.confirm', { dispatchId: need.dispatchId })
    const status = await host.rest(groupId)
    expect(statesOf(status).at(-1)).toBe('completed')
    expect(status.needs).toEqual([])
  },
)

test.for(['group.pause', 'group.stop'])('%s wins over a restart', async (action) => {
  const { host, groupId } = await unattended('command', { lead: [plan(assign('a', 'dev'))], dev: [silence] })
  await host.model.asked('dev')
  await host.call(action, { groupId })
  await host.restart()
  await passTime(host, HOUR_MS)
  await host.rest(groupId)
  expect(host.model.requests).toHaveLength(2)
})

test.for([
  ['work.pause', 'waiting'],
  ['work.stop', 'stopped'],
])('%s wins over a restart, and the other work goes on', async ([action, state]) => {
  const replies = { 'dev A': [silence], 'dev B': [silence] }
  const { host, model, add, reach } = await crew({ ...PARALLEL, unattended: true }, replies)
  const [workId] = await add(['A', 'B'])
  await model.asked('dev', 2)
  await host.call(action, { workId })
  await host.restart()
  await passTime(host, HOUR_MS)
  await reach(state, 'completed')
  expect(model.requests.map(goalOf).filter((goal) => goal === 'A')).toHaveLength(2)
})

test('a work that the restart itself parks gives up its place', async () => {
  const { host, model, add, send } = await crew({ worktrees: true, unattended: true }, { 'lead A': [silence] })
  const [workId] = await add(['A', 'B'])
  await model.asked('lead')
  await host.call('work.pause', { workId })
  // Until the restart, the turn for the human's own words is exempt from the pause.
  await send('How is it going?', { workId })
  await host.restart()
  expect(goalOf(await model.asked('lead', 2))).toBe('B')
})
