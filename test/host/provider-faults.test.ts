// A provider's faults as each DSH really reports them.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { bash, statesOf, useHost } from '../support/suite.ts'

const host = useHost((baseURL) => ({
  settings: {
    'llm-pi-ai': {
      providers: {
        gateway: {
          apiKeyEnv: 'DEEPSEEK_API_KEY',
          api: 'openai-completions',
          baseURL,
          models: [{ id: 'one' }],
          retryPolicy: { mode: 'normal', maxRetries: 0 },
        },
      },
    },
  },
}))
const { model } = host

test.for(['deepseek-official', 'gateway'])(
  'the faults of %s are named, and Retry repeats no tool',
  async (provider) => {
    const { groupId, workspace } = await host.team({
      dev: provider === 'gateway' ? { model: { provider, model: 'one' } } : {},
    })
    model.script({ dev: [bash('echo once >> log')] })
    let goOn = () => host.call('group.send', { groupId, text: 'go' })
    for (const [answer, kind, status] of [
      [{ error: [401, 'Bad key'] }, 'bad-key', 401],
      [{ error: [429, 'Slow down'] }, 'rate-limited', 429],
      [{ error: [500, 'Oops'] }, 'down', 500],
      [{ error: [400, 'Content Exists Risk'] }, 'rejected', 400],
      [{ text: 'Half', finish: 'cut' }, 'cut', null],
    ]) {
      model.otherwise = answer
      await goOn()
      const failed = (await host.rest(groupId)).dispatches.at(-1)
      expect(failed).toMatchObject({ state: 'failed', fault: { provider, kind, status } })
      goOn = () => host.call('dispatch.retry', { dispatchId: failed.id })
    }
    model.otherwise = 'Done.'
    await goOn()
    expect(statesOf(await host.rest(groupId)).at(-1)).toBe('completed')
    expect(model.requests.at(-1).raw).toContain('"role":"tool"')
    expect(await readFile(join(workspace, 'log'), 'utf8')).toBe('once\n')
  },
)

test('the page is told while DSH retries', async () => {
  const { groupId } = await host.team(['dev'])
  const reply = gate()
  model.script({ dev: [{ error: [503, 'Overloaded'] }, reply] })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev', 2)
  expect((await host.call('group.feed', { groupId })).live[0].trouble.en).toBe(
    'deepseek-official is down or overloaded (HTTP 503: Overloaded). Trying again.',
  )
  reply.open()
  expect(statesOf(await host.rest(groupId))).toEqual(['completed'])
})

test('half an emoji, from a tool or from the model, reaches no provider', async () => {
  const workspace = await host.folder({ 'even.txt': '😀'.repeat(5000), 'odd.txt': `x${'😀'.repeat(5000)}` })
  const { groupId } = await host.team(['dev'], { workspace })
  model.script({
    dev: [
      call('read', { file_path: 'even.txt' }),
      call('read', { file_path: 'odd.txt' }),
      { text: 'Half: \ud83d', ...call('grep', { pattern: '\ud83d' }) },
    ],
  })
  expect(statesOf(await host.say(groupId, 'go'))).toEqual(['completed'])
  expect(model.requests[2].latest).toContain('😀\ufffd')
  // JSON has a whole emoji as it is, and half of one as an escape.
  expect(model.requests.flatMap(({ sent }) => sent.match(/.{40}(?<!\\)\\ud83d/gi) ?? [])).toEqual([])
})
