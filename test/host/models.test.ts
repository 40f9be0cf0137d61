// Which model is asked, for how much and how hard; and what DSH's own picker shows and changes.
import { expect, test } from 'vitest'
import { writeSettings } from '../support/settings.ts'
import { statesOf, useHost } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const FLASH = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }
const PRO = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }
const NO_CREDIT = { error: [402, 'Insufficient Balance'] }

const host = useHost((baseURL) => {
  const route = { apiKeyEnv: 'DEEPSEEK_API_KEY', api: 'openai-completions', baseURL }
  return {
    settings: {
      'agent-default-model': { ...FLASH, reasoningEffort: 'off' },
      'llm-pi-ai': {
        providers: { openai: route, gateway: { ...route, defaultMaxTokens: 8192, models: [{ id: 'one' }] } },
      },
    },
  }
})
const { model } = host

const effortOf = ({ body }) =>
  body.thinking.type === 'disabled' ? 'off' : (body.reasoning_effort ?? body.output_config.effort)
const defaultModel = async () => (await host.call('catalog.get', {})).defaults.model
const pick = (sessionId, choice) => host.dsh('session.selectModel', { sessionId, ...choice })

async function pickerOf(sessionId) {
  return IS_DSH_0_2
    ? (await host.dsh('session.projections', { sessionId })).values.modelSelection.next
    : (await host.dsh('session.models', { sessionId })).current
}

test.for([
  ["a catalogue model's own limit", { provider: 'openai', model: 'gpt-4o' }, 16_384],
  ["a gateway's own limit", { provider: 'gateway', model: 'one' }, 8192],
  ['maxOutputTokens, of a catalogue model that allows more', { provider: 'openai', model: 'gpt-5' }, 65_536],
  ['maxOutputTokens, of DeepSeek', FLASH, 65_536],
])('a request asks for %s', async ([, chosen, tokens]) => {
  const { groupId } = await host.team({ dev: { model: chosen } })
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed'])
  const [{ body }] = model.requests
  expect(body.max_tokens ?? body.max_completion_tokens).toBe(tokens)
})

test("a member has DSH's reasoning effort unless its agent has one, and one that the model lacks is refused", async () => {
  const { groupId, ids } = await host.team({ plain: {}, pro: { model: PRO }, deep: { reasoningEffort: 'max' } })
  await host.say(groupId, '#all go')
  expect(['plain', 'pro', 'deep'].map((who) => effortOf(model.of(who)[0]))).toEqual(['off', 'off', 'max'])

  await host.call('agent.update', { agentId: ids.plain, reasoningEffort: 'high' })
  await host.say(groupId, '#plain again')
  expect(effortOf(model.of('plain')[1])).toBe('high')
  await expect(host.call('agent.update', { agentId: ids.pro, reasoningEffort: 'hard' })).rejects.toThrow(
    /deepseek-v4-pro has no reasoning effort "hard"\. It has: off, .*high/,
  )
})

test('a provider that is out of credit gives way to the fallback model, and the notice says what to do', async () => {
  const { groupId } = await host.team({ dev: { fallbackModel: PRO }, alone: {} })
  model.script({ dev: [NO_CREDIT, 'Done.'], alone: [NO_CREDIT] })
  await host.say(groupId, '#dev go')
  expect(statesOf(await host.say(groupId, '#alone go'))).toEqual(['completed', 'failed'])
  expect(model.requests.map(({ body }) => body.model)).toEqual([FLASH.model, PRO.model, FLASH.model])
  expect(await host.texts(groupId)).toEqual([
    '#dev go',
    expect.stringMatching(/deepseek-official is out of credit.*Top it up.*goes on with deepseek-v4-pro/),
    'Done.',
    '#alone go',
    expect.stringMatching(/^alone failed: .*out of credit.*Top it up, or give the agent a model/),
  ])
})

test("DSH's generic provider falls back on a bare 402 too", async () => {
  const { groupId } = await host.team({ dev: { model: { provider: 'gateway', model: 'one' }, fallbackModel: PRO } })
  model.script({ dev: [{ error: [402, 'Payment required'] }] })
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed'])
  expect(model.requests.at(-1).body.model).toBe(PRO.model)
})

test("a chat's picker shows its agent's model, also after a turn on the fallback", async () => {
  const { id: agentId } = await host.agent('dev', { model: PRO, fallbackModel: FLASH })
  const { sessionId } = await host.call('chat.create', { agentId })
  expect(await pickerOf(sessionId)).toMatchObject(PRO)
  model.script({ dev: [NO_CREDIT] })
  await host.ask(sessionId, 'one')
  await expect.poll(() => pickerOf(sessionId)).toMatchObject(PRO)
  await host.ask(sessionId, 'two')
  expect(model.requests.map(({ body }) => body.model)).toEqual([PRO.model, FLASH.model, PRO.model])
  expect(await defaultModel()).toEqual(FLASH)
})

test("a pick in an agent's chat holds for that chat alone, and one in an ordinary chat is DSH's default as ever", async () => {
  const { id: agentId } = await host.agent('dev')
  const { sessionId } = await host.call('chat.create', { agentId })
  await pick(sessionId, { ...PRO, reasoningEffort: 'max' })
  await host.restart()
  await host.ask(sessionId, 'here')
  await host.ask((await host.call('chat.create', { agentId })).sessionId, 'there')
  expect(model.requests.map((request) => [request.body.model, effortOf(request)])).toEqual([
    [PRO.model, 'max'],
    [FLASH.model, 'off'],
  ])
  expect(await defaultModel()).toEqual(FLASH)

  await pick((await host.dsh('session.create', { cwd: await host.folder() })).sessionId, PRO)
  await expect.poll(defaultModel).toEqual(PRO)
})

test("a chat that follows DSH's default keeps the one that it started with, until DSH no longer offers it", async () => {
  const chat = await host.call('chat.create', { agentId: (await host.agent('dev')).id })
  const started = await defaultModel()
  const next = { ...started, model: 'next' }
  for (const ids of [[started.model, 'next'], ['next']]) {
    await host.stop()
    await writeSettings(host.home, IS_DSH_0_2, {
      'agent-default-model': next,
      'llm-deepseek': { models: ids.map((id) => ({ id })) },
    })
    await host.start()
    await host.ask((await host.call('chat.open', { chatId: chat.id })).sessionId, 'hello')
  }
  expect(model.requests.map(({ body }) => body.model)).toEqual([started.model, 'next'])
})
