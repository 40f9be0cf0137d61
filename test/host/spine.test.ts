import { readFile } from 'node:fs/promises'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host

test('two agents, a private chat and a group write survive a restart', async () => {
  const { groupId, workspace, ids } = await host.team(['lead', 'dev'])
  const chat = await host.call('chat.create', { agentId: ids.lead })
  model.script({ lead: ['Hello from lead.'], dev: [write('hello.txt', 'hello\n'), 'Written.'] })
  expect(await host.ask(chat.sessionId, 'Who are you?')).toContain('Hello from lead.')

  await host.say(groupId, '#dev write hello.txt')
  expect(await readFile(join(workspace, 'hello.txt'), 'utf8')).toBe('hello\n')
  expect(model.requests.map(({ who }) => who)).toEqual(['lead', 'dev', 'dev'])

  await host.restart()
  expect(await host.texts(groupId)).toEqual(['#dev write hello.txt', 'Written.'])
  expect((await host.call('chat.list', {})).chats).toMatchObject([{ id: chat.id, title: 'Who are you?' }])
  expect(model.requests).toHaveLength(3)

  await host.ask(chat.sessionId, 'And now?')
  expect(model.of('lead')[1].system).toContain('You do the lead work.')
  expect(model.of('lead')[1].text).toContain('Hello from lead.')
  await host.say(groupId, '#dev again')
  expect(model.of('dev')[2].sessionId).toBe(model.of('dev')[0].sessionId)
})

test('double wake-up: a request id gives one message and one run, also after a restart', async () => {
  const { groupId } = await host.team(['lead'])
  const send = (words) => host.call('group.send', { groupId, text: words }, 'once')
  const [first, second] = await Promise.all([send('hi'), send('hi')])
  expect(second).toEqual(first)
  await host.rest(groupId)
  await host.restart()
  expect(await send('hi')).toEqual(first)
  await expect(send('other')).rejects.toMatchObject({ code: 'conflict' })
  expect(await host.texts(groupId)).toEqual(['hi', 'ok'])
  expect(model.requests).toHaveLength(1)
})

function post(body, headers = {}, path = 'call') {
  return new Promise((resolve, reject) => {
    const sent = request(
      `${host.url}/api/cohort/${path}`,
      { method: 'POST', headers: { cookie: host.cookie, ...headers }, agent: false },
      async (response) => resolve([response.statusCode, await text(response)]),
    )
    sent.on('error', reject).end(body)
  })
}

const create = JSON.stringify({ action: 'agent.create', input: { name: 'x', role: 'x' } })

test.for([
  ['malformed JSON', '{"action":', {}, 400, 'not JSON'],
  ['no action', '[]', {}, 400, 'not valid'],
  ['an unknown action', '{"action":"constructor"}', {}, 404, 'no action'],
  ['an unknown field', '{"action":"agent.create","input":{"name":"x","role":"x","colour":1}}', {}, 400, 'colour'],
  ['an oversized body', create, { 'content-length': 5_000_000 }, 413, '4 MiB'],
  [
    'an oversized role',
    JSON.stringify({ action: 'agent.create', input: { name: 'x', role: '字'.repeat(90_000) } }),
    {},
    400,
    '256 KiB',
  ],
  ['a foreign origin', create, { origin: 'https://example.invalid' }, 403, 'forbidden'],
  ['another port', create, { origin: 'http://127.0.0.1:1' }, 403, 'forbidden'],
  ['an opaque origin', create, { origin: 'null' }, 403, 'forbidden'],
  ['a foreign host name', create, { host: 'example.invalid' }, 403, 'forbidden'],
  ['a cross-site fetch', create, { 'sec-fetch-site': 'cross-site' }, 403, 'forbidden'],
])('%s is refused and changes nothing', async ([, body, headers, status, message]) => {
  expect(await post(body, headers)).toEqual([status, expect.stringContaining(message)])
  expect(await host.call('agent.list', {})).toEqual({ agents: [] })
})

test('every route refuses a foreign origin', async () => {
  for (const route of ['events', 'upload', 'file', 'export', 'mcp']) {
    expect((await post('', { origin: 'https://example.invalid' }, route))[0]).toBe(403)
  }
})

test('an ordinary chat works, and Cohort adds at most 2,000 bytes to it', async () => {
  const { sessionId } = await host.dsh('session.create', { cwd: await host.folder() })
  model.script({ ordinary: ['An ordinary answer.'] })
  expect(await host.ask(sessionId, 'hello')).toContain('An ordinary answer.')
  const [{ body, system }] = model.of('ordinary')
  const added = body.tools.filter((tool) => /^(cohort_|delegate_agent|list_agent_presets)/.test(tool.function.name))
  expect(added).toHaveLength(3)
  expect(Buffer.byteLength(JSON.stringify(added))).toBeLessThan(2000)
  expect(system).not.toContain('Cohort')
})
