// DSH 0.2 asks DeepSeek in the Messages protocol. The pinned DSH speaks it through its generic provider.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { USAGE } from '../support/model.ts'
import { ownHost, statesOf, write } from '../support/suite.ts'

test('a member runs over the Messages protocol, and a call whose usage comes back as zeros is unmetered', async () => {
  const host = await ownHost()
  const gateway = {
    api: 'anthropic-messages',
    apiKeyEnv: 'DEEPSEEK_API_KEY',
    baseURL: host.modelUrl,
    models: [{ id: 'one' }],
  }
  await host.configure({ patch: [{ id: 'llm-pi-ai', config: { providers: { gateway } } }] })
  await host.restart()
  const { groupId, workspace } = await host.team({ dev: { model: { provider: 'gateway', model: 'one' } } })
  host.model.script({
    dev: [{ ...write('hello.txt', 'hello'), thinking: 'Hm.' }, 'Written.', { text: 'Unmetered.', usage: null }],
  })

  expect(statesOf(await host.say(groupId, 'write hello.txt'))).toEqual(['completed'])
  expect(await readFile(join(workspace, 'hello.txt'), 'utf8')).toBe('hello')
  expect(host.model.of('dev')[1]).toMatchObject({
    tools: expect.arrayContaining(['write']),
    latest: expect.stringContaining('hello.txt'),
  })
  await host.say(groupId, 'again')
  expect(await host.texts(groupId)).toEqual(['write hello.txt', 'Written.', 'again', 'Unmetered.'])
  expect(await host.call('group.usage', { groupId })).toMatchObject({
    inputTokens: 2 * USAGE.input,
    cachedInputTokens: 2 * USAGE.cached,
    coverage: 'partial',
  })
})
