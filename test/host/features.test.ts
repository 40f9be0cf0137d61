// Cohort beside other plugins, and on a DSH that has more or less than the ones that it was run on.
import { expect, test } from 'vitest'
import { call } from '../support/model.ts'
import { assign, ownHost, plan, result, statesOf } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const featureOf = async (host, name) => (await host.call('host.status', {})).features.find((each) => each.name === name)

test("a tool that another plugin gives to each agent stops none, and obeys the agent's choices", async () => {
  const other = `const tool = (name) => ({
       name, description: name, parameters: { type: 'object', properties: {} },
       output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }, execute: async () => 'It ran.',
     })
     export function apply(ctx) {
       for (const [name, prepend] of [['early', true], ['late', false]])
         ctx.on('agent/created', ({ agent }) => void agent.ctx.get('tools').register(tool(name)), { prepend })
     }`
  const host = await ownHost({ plugins: { other } })
  const { groupId } = await host.team({ dev: {}, reader: { permission: 'read-only' } })
  host.model.script({ dev: [call('early', {})], reader: [call('early', {})] })
  expect(statesOf(await host.say(groupId, '#all go'))).toEqual(['completed', 'completed'])
  expect(host.model.of('dev')[1]).toMatchObject({ tools: expect.arrayContaining(['early', 'late']), latest: 'It ran.' })
  const { tools, latest } = host.model.of('reader')[1]
  expect(tools.filter((name) => ['early', 'late', 'read'].includes(name))).toEqual(['read'])
  expect(latest).toContain('read-only')
})

test("a member answers beside DSH's schedule plugin, and gets none of its tools", async () => {
  // 0.2 has it from the start.
  const host = await ownHost({
    patch: IS_DSH_0_2 ? [] : [{ insert: [{ id: 'schedule', name: '@deepseek-ai/dsh-schedule' }] }],
  })
  await host.ask((await host.dsh('session.create', { cwd: await host.folder() })).sessionId, 'hello')
  const { groupId } = await host.team(['dev'])
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed'])
  const hasSchedules = (who) => host.model.of(who)[0].tools.some((name) => name.startsWith('schedule_'))
  expect(['ordinary', 'dev'].map(hasSchedules)).toEqual([true, false])
  // 0.2 would have a member that nobody watches ask for the time zone.
  const asks = (who) => host.model.of(who)[0].text.includes('Ask the user to clarify')
  expect(['ordinary', 'dev'].map(asks)).toEqual([IS_DSH_0_2, false])
})

test('a missing optional feature is listed and fails visibly, and a missing essential turns Cohort off by name', async () => {
  const without = (service, method) => ({
    plugins: {
      other: `export const inject = ['${service}']; export const apply = (ctx) => void (ctx.${service}.${method} = null)`,
    },
  })
  const host = await ownHost(without('shell', 'resolve'))
  expect(await featureOf(host, 'Checks of assignments')).toMatchObject({ essential: false, present: false })
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev', { check: 'true' }))], dev: [result()] })
  expect((await host.say(groupId, 'go')).work.state).toBe('waiting')

  await host.stop()
  await host.configure(without('tools', 'guard'))
  await host.start()
  await expect(host.call('agent.list', {})).rejects.toThrow('Cohort is off: this DSH has no tools.guard.')
  expect(await host.dsh('session.list')).toHaveProperty('items')
})

test("where a step's model is fixed beforehand, a member runs on its own, and the fallback is named as missing", async () => {
  // What DSH changes after 0.2.1.
  const later = `const chosen = new WeakMap()
    export function apply(ctx) {
      ctx.on('agent/created', ({ agent }) => {
        chosen.set(agent, { provider: agent.options.provider, model: agent.options.model })
        agent.model = { select: (model) => chosen.set(agent, model) }
      }, { prepend: true })
      ctx.on('agent/request', async ({ agent }, next) => ({ ...(await next()), ...chosen.get(agent) }))
    }`
  const host = await ownHost({ plugins: { later } })
  const pro = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }
  const { groupId } = await host.team({ dev: { fallbackModel: { ...pro, model: 'tiny' } } })
  await host.call('group.command', { groupId, text: '#dev /model deepseek-v4-pro' })
  host.model.script({ dev: [{ error: [402, 'Insufficient Balance'] }] })
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['failed'])
  expect(host.model.requests.map(({ body }) => body.model)).toEqual([pro.model])
  expect(await featureOf(host, 'Fallback models')).toMatchObject({ present: false })
})
