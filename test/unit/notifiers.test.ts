import { createHmac } from 'node:crypto'
import { Webhook } from 'standardwebhooks'
import { expect, onTestFinished, test, vi } from 'vitest'
import { notify } from '../../src/team/base/notifications.ts'
import { call, command } from '../support/model.ts'
import { passTime } from '../support/outage.ts'
import { useReceiver } from '../support/receiver.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assign, bash, complete, plan, result } from '../support/suite.ts'

const SECRET = 'whsec_c2VjcmV0LXRoYXQtbm9ib2R5LW1heS1zZWU='
const OK = { webhook: [204], ntfy: [200, '{"id":"x"}'], slack: [200, 'ok'], feishu: [200, '{"code":0}'] }

async function setUp(settings = {}) {
  const host = await simulatedHost()
  host.clock.time = Date.now()
  const { kind = 'webhook' } = settings
  const receiver = await useReceiver(OK[kind])
  const { id, secret } = await host.call('notifier.create', {
    kind,
    url: `${receiver.url}/hidden-topic`,
    pageUrl: 'https://dsh.example/',
    ...settings,
  })
  const tell = (text, as = 'failure') => notify(host.process.team, null, as, { en: text, zh: `中文 ${text}` })
  const until = async (holds) =>
    (await host.until('notifier.list', {}, ({ notifiers }) => holds(notifiers[0]))).notifiers[0]
  return { host, receiver, notifierId: id, secret, tell, until }
}

test("a captain's question and a work's end arrive signed, with the group, the goal and a link", async () => {
  const { host, receiver, secret } = await setUp()
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', name: 'Shop' })
  host.model.script({
    lead: [
      call('cohort_command', {
        ops: [
          { op: 'open', goal: 'Pick a database' },
          { op: 'ask', question: 'SQLite or Postgres?' },
        ],
      }),
      call('cohort_command', { ops: [{ op: 'complete', report: 'SQLite it is.' }] }),
    ],
  })
  await host.say(groupId, 'Pick a database')
  const verified = async (count) => {
    const { body, headers } = await receiver.request(count)
    return new Webhook(secret).verify(body, headers)
  }
  const question = await verified(1)
  const workId = question.data.work.id
  expect(question).toMatchObject({
    type: 'cohort.question',
    data: {
      title: 'Shop · Work 1: Pick a database',
      text: 'SQLite or Postgres?',
      url: `https://dsh.example/#cohort/group/${groupId}/work/${workId}`,
    },
  })
  await host.call('work.answer', { workId, text: 'SQLite' })
  expect(await verified(2)).toMatchObject({
    type: 'cohort.completed',
    data: { text: expect.stringMatching(/tokens$/), work: { id: workId, state: 'completed', verdict: 'unverified' } },
  })
})

test.for([
  ['en', /\nI added a\.txt\.\n1 file changed, \+1 −0 · .*tokens$/],
  ['zh', /\nI added a\.txt\.\n改动 1 个文件，\+1 −0 · /],
])("a work's end says in %s what came of it, and how much it changed", async ([language, figures]) => {
  const { host, receiver } = await setUp({ language })
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', worktrees: true })
  host.model.script({
    lead: [plan(assign('a', 'dev')), command({ op: 'complete', report: 'I added a.txt.' })],
    dev: [bash('echo a > a.txt'), result()],
  })
  await host.say(groupId, 'go')
  expect(JSON.parse((await receiver.request(1)).body).data.text).toMatch(figures)
})

test('a credential in a goal or a question does not leave the machine', async () => {
  const { host, receiver } = await setUp()
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', name: 'Shop' })
  const goal = 'Move postgres://app:hunter2@db/app'
  const question = 'May I run API_TOKEN=hunter2 npm publish?'
  host.model.script({ lead: [command({ op: 'open', goal }, { op: 'ask', question })] })
  await host.say(groupId, 'go')
  const { body } = await receiver.request(1)
  expect(body).not.toContain('hunter2')
  expect(JSON.parse(body).data).toMatchObject({
    title: 'Shop · Work 1: Move •••',
    text: 'May I run API_TOKEN=••• npm publish?',
  })
})

test('a message outlasts failures and a restart with the same id, and three failures are a need', async () => {
  const { host, receiver, tell, until } = await setUp({ secret: SECRET })
  receiver.answers.push([500, `Cannot POST /hidden-topic`], [502], [302, '', { location: '/elsewhere' }])
  tell('one')
  await until(({ failure }) => failure?.en.includes('(500)'))
  host.clock.advance(5000)
  await until(({ failure }) => failure?.en.includes('(502)'))
  expect((await host.call('inbox.list', {})).needs).toEqual([])
  await host.restart()
  host.clock.advance(10_000)
  const { needs } = await host.until('inbox.list', {}, (inbox) => inbox.needs.length > 0)
  expect(needs).toMatchObject([{ kind: 'notifier', text: { en: expect.stringContaining('(302)') } }])
  const readable = [needs, await host.call('notifier.list', {}), await host.call('team.export', {})]
  expect(JSON.stringify(readable)).not.toMatch(/hidden-topic|whsec/)

  host.clock.advance(20_000)
  await until(({ waiting, failure }) => waiting === 0 && failure === null)
  expect(receiver.requests.map(({ url }) => url)).toEqual(Array(4).fill('/hidden-topic'))
  expect(new Set(receiver.requests.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(1)
  expect((await host.call('inbox.list', {})).needs).toEqual([])
})

test('Retry-After holds back every message, and one that is refused holds up no other', async () => {
  const { host, receiver, tell, until } = await setUp()
  receiver.answers.push([429, '', { 'retry-after': '60' }], [204], [400])
  const start = host.clock.now()
  tell('one')
  await until(({ failure }) => failure)
  tell('two')
  await until(({ waiting }) => waiting === 2)
  host.clock.advance(59_000)
  await host.call('notifier.list', {})
  host.clock.advance(1000)
  await until(({ failure }) => failure?.en.includes('(400)'))
  tell('three')
  await receiver.request(4)
  const sent = receiver.requests.map(({ body, headers }) => [
    JSON.parse(body).data.text,
    headers['webhook-timestamp'] - Math.floor(start / 1000),
  ])
  expect(sent).toEqual([
    ['one', 0],
    ['two', 60],
    ['one', 60],
    ['three', 60],
  ])
})

test('a receiver that never answers holds up no run, and is given 20 seconds', async () => {
  const { host, receiver, tell, until } = await setUp()
  receiver.answers.push([])
  tell('one')
  await receiver.request(1)
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [result()] })
  expect((await host.say(groupId, 'go')).work.state).toBe('completed')
  await passTime(host, 19_999)
  expect(await until(({ waiting }) => waiting === 2)).toMatchObject({ failure: null })
  receiver.answers.push([])
  host.clock.advance(1)
  expect((await until(({ failure }) => failure)).failure.en).toContain('did not answer in time')
})

test.for(['notifier.update', 'notifier.test'])('%s tries what waits, in spite of Retry-After', async (action) => {
  const { host, receiver, notifierId, tell, until } = await setUp()
  receiver.answers.push([429, '', { 'retry-after': '3600' }])
  tell('one')
  await until(({ failure }) => failure)
  await host.call(action, { notifierId })
  await until(({ waiting }) => waiting === 0)
  expect(JSON.parse(receiver.requests.at(-1).body).data.text).toBe('one')
})

test('a message is given up after three days, and 410 turns the notifier off', async () => {
  const { host, receiver, tell, until } = await setUp()
  receiver.answers.push([500], [503], [410])
  tell('one')
  await until(({ failure }) => failure)
  host.clock.advance(3 * 24 * 3_600_000)
  await until(({ waiting }) => waiting === 0)
  tell('two')
  await until(({ enabled }) => !enabled)
  expect((await host.call('inbox.list', {})).needs).toMatchObject([{ kind: 'notifier' }])
})

test('a notifier hears only its events, in its language, and nothing from before or while it was off', async () => {
  const { host, receiver, notifierId, tell } = await setUp({ events: ['needs'], language: 'zh', enabled: false })
  tell('while off', 'question')
  await host.call('notifier.update', { notifierId, enabled: true })
  tell('a failure')
  tell('an approval', 'approval')
  expect(JSON.parse((await receiver.request(1)).body).data.text).toBe('中文 an approval')
})

test.for(['slack', 'feishu'])("%s: a model's text mentions nobody, fits, and keeps to the rate", async (kind) => {
  const { host, receiver, tell, until } = await setUp({ kind })
  tell(`<!channel> <at id=all></at> <https://evil.example|*click*> ${'长'.repeat(100_000)}`)
  tell('two')
  const { body } = await receiver.request(1)
  expect(body).not.toMatch(/<!|<at|<https:\/\/evil/)
  expect(body).toMatch(/"plain_text","(text|content)":"‹!channel›/)
  expect(body).toContain('https://dsh.example/#cohort/home')
  expect(body.length).toBeLessThan(3000)
  await until(({ waiting }) => waiting === 1)
  const gapMs = kind === 'slack' ? 1000 : 600
  const left = vi.spyOn(globalThis, 'fetch')
  onTestFinished(() => left.mockRestore())
  await passTime(host, gapMs - 1)
  expect(left).not.toHaveBeenCalled()
  await passTime(host, 1)
  expect(left).toHaveBeenCalledOnce()
  expect((await receiver.request(2)).body).toContain('two')
  expect(JSON.parse(body)).toMatchObject(kind === 'slack' ? { mrkdwn: false } : { msg_type: 'interactive' })
})

test('ntfy gets plain text within its limit, with the token, the title and the link', async () => {
  const { receiver, tell } = await setUp({ kind: 'ntfy', secret: 'tk_abc', language: 'zh' })
  tell('长'.repeat(100_000))
  const { url, headers, body } = await receiver.request(1)
  expect(url).toBe('/hidden-topic?title=Cohort&click=https%3A%2F%2Fdsh.example%2F%23cohort%2Fhome')
  expect(headers).toMatchObject({ authorization: 'Bearer tk_abc', 'content-type': 'text/plain; charset=utf-8' })
  expect(Buffer.byteLength(body)).toBeLessThan(4096)
})

test('Feishu is signed, and the test button reports an error that comes with status 200', async () => {
  const { host, receiver, notifierId } = await setUp({ kind: 'feishu', secret: 'key' })
  receiver.answers.push([200, '{"code":19021,"msg":"sign match fail"}'], [200, '<html>Welcome</html>'])
  await expect(host.call('notifier.test', { notifierId })).rejects.toThrow('(19021 sign match fail)')
  await expect(host.call('notifier.test', { notifierId })).rejects.toThrow('not the answer of a Feishu bot')
  await host.call('notifier.test', { notifierId })
  const { timestamp, sign } = JSON.parse(receiver.requests[2].body)
  expect(Number(timestamp)).toBe(Math.floor(host.clock.now() / 1000))
  expect(sign).toBe(createHmac('sha256', `${timestamp}\nkey`).update('').digest('base64'))
})

test.for([
  [{ kind: 'slack', url: 'hooks.example/T0/B0' }, 'must start with https://'],
  [{ kind: 'webhook', url: 'file:///etc/hosts' }, 'must start with https://'],
  [{ kind: 'ntfy', url: 'https://ntfy.example/' }, 'must end in the topic'],
  [{ kind: 'ntfy', url: 'https://me:pass@ntfy.example/topic' }, 'access token'],
  [{ kind: 'ntfy', url: 'https://ntfy.example/topic', secret: '密钥' }, 'outside ASCII'],
  [{ kind: 'webhook', url: 'https://hook.example/', secret: 'hunter2!' }, 'followed by Base64'],
])('%o is refused, and not stored', async ([input, message]) => {
  const host = await simulatedHost()
  await expect(host.call('notifier.create', input)).rejects.toThrow(message)
  expect(await host.call('notifier.list', {})).toEqual({ notifiers: [] })
})
