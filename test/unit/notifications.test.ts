// What the human hears of a work that waits for them, on the simulated host.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { notify } from '../../src/team/base/notifications.ts'
import { retryCard } from '../../src/team/prompts/consent.ts'
import { gate, command, silence } from '../support/model.ts'
import { DOWN, HOUR_MS, passTime, untilWaiting } from '../support/outage.ts'
import { useReceiver } from '../support/receiver.ts'
import { simulatedHost } from '../support/simulated.ts'
import { assign, bash, complete, plan, result } from '../support/suite.ts'

const REFUSED = { error: [400, 'Bad request'] }
const planned = (more) => plan(assign('a', 'dev', more))
const cutOff = bash('echo hunter2 >> log; exec sleep 5')

/** Sends a goal, with a notifier for `needs`, one for `failure` in Chinese, and one for both. */
async function overnight({ script, settings, config, play }) {
  const host = await simulatedHost({ config })
  const receiver = await useReceiver()
  for (const [path, events, language] of [
    ['needs', ['needs'], 'en'],
    ['failure', ['failure'], 'en'],
    ['both', ['needs', 'failure'], 'zh'],
  ])
    await host.call('notifier.create', { kind: 'webhook', url: `${receiver.url}/${path}`, events, language })
  const team = await host.team(['lead', 'dev'], { mode: 'command', ...settings })
  host.model.script(script)
  await host.call('group.send', { groupId: team.groupId, text: 'go' })
  await (play ? play({ host, ...team }) : host.rest(team.groupId))

  // Letters go out in order, so once this one is in, all are.
  notify(host.process.team, null, 'question', { en: 'last', zh: 'last' })
  notify(host.process.team, null, 'failure', { en: 'last', zh: 'last' })
  const textsAt = (path) =>
    receiver.requests.filter(({ url }) => url === `/${path}`).map(({ body }) => JSON.parse(body).data.text)
  const paths = ['needs', 'failure', 'both']
  while (paths.flatMap(textsAt).filter((text) => text === 'last').length < 4)
    await receiver.request(receiver.requests.length + 1)
  return Object.fromEntries(paths.map((path) => [path, textsAt(path).filter((text) => text !== 'last')]))
}

async function restartInCommand({ host, groupId, workspace }) {
  await expect.poll(() => readFile(join(workspace, 'log'), 'utf8').catch(() => '')).not.toBe('')
  await host.restart()
  await host.rest(groupId)
}

const building = gate(result())

const FAILURES = {
  'a captain whose turn fails': {
    script: { lead: [planned(), REFUSED], dev: [result()] },
    en: /^lead failed: .*HTTP 400.*\nIt waits for you/,
    zh: /^lead 运行失败.*\n.*等你/,
  },
  'a captain that does nothing': {
    script: { lead: [command({ op: 'open', goal: 'Go.' }), 'Soon.', 'Really.', 'Truly.'] },
    en: /nothing running and nothing asked.*Tell it what to do/,
    zh: /既没有安排运行.*请告诉它/,
  },
  'a captain that leaves a message lying': {
    script: { lead: [planned(), 'Soon.', 'Really.', 'Truly.', 'At once.', 'Now.'], dev: [building] },
    async play({ host, groupId }) {
      await host.model.asked('dev')
      await host.call('group.send', { groupId, text: 'Make it blue.' })
      building.open()
      await host.rest(groupId)
    },
    en: /has not acted on what you wrote/,
    zh: /仍未处理你的消息/,
  },
  'spent repeats': {
    script: { lead: [planned({ check: 'exit 1' })], dev: [result()] },
    config: { maxWorkRecoveries: 0 },
    en: /"a" has not passed .* waits for you/,
    zh: /仍未通过，等待你处理/,
  },
  'a lost predecessor': {
    script: { lead: [planned()], dev: [silence] },
    async play({ host, groupId }) {
      await host.model.asked('dev')
      const workId = (await host.call('group.status', { groupId })).work.id
      await host.call('work.create', { groupId, goal: 'Next.', after: workId })
      await host.call('work.stop', { workId })
    },
    en: /Work 2 comes after a work that was stopped/,
    zh: /事项 2 所接续的事项已停止/,
  },
  'a bad key': {
    script: { lead: [planned()], dev: [{ error: [401, 'Invalid key'] }] },
    play: ({ host, groupId }) => untilWaiting(host, groupId),
    en: /Correct the key.*works that need it stand still/,
    zh: /更正密钥/,
  },
  'an outage of 12 hours': {
    script: { lead: [planned()] },
    async play({ host, groupId }) {
      host.model.otherwise = DOWN
      await untilWaiting(host, groupId)
      await passTime(host, 11.8 * HOUR_MS)
      // In steps shorter than a letter's time limit, which is on the same clock.
      while ((await host.call('group.status', { groupId })).needs.length === 0) await passTime(host, 5000)
    },
    en: /12 hours\. Retry when it is back/,
    zh: /12 小时/,
  },
}

test.for(Object.keys(FAILURES))('%s is a need and a failure, and one message for who wants both', async (name) => {
  const { en, zh } = FAILURES[name]
  expect(await overnight(FAILURES[name])).toEqual({
    needs: [expect.stringMatching(en)],
    failure: [expect.stringMatching(en)],
    both: [expect.stringMatching(zh)],
  })
})

test('a failure that the captain takes up is no need', async () => {
  const script = { lead: [planned(), silence], dev: [REFUSED] }
  const heard = await overnight({ script, play: ({ host }) => host.model.asked('lead', 2) })
  expect(heard).toMatchObject({ needs: [], failure: [expect.stringMatching(/^dev failed: [^\n]*$/)] })
})

const NEEDS = {
  'a spent allowance': {
    script: { lead: [planned()], dev: [result()] },
    settings: { replyAllowance: 1 },
    en: /allowance of automatic replies is spent\. Continue/,
    zh: /自动回复额度已用完。.*继续/,
  },
  'a plan to approve': {
    script: { lead: [planned()] },
    settings: { planApproval: true },
    en: /plan waits for your approval/,
    zh: /计划等待你批准/,
  },
  'a result to accept': {
    script: { lead: [planned(), complete()], dev: [result()] },
    settings: { needsAcceptance: true },
    en: /^Awaiting your acceptance/,
    zh: /^等待验收/,
  },
  'a command to approve': {
    script: {
      lead: [planned()],
      dev: [bash('deploy --password hunter2', { sandbox_permissions: 'all', justification: 'To publish it.' })],
    },
    play: ({ host, groupId }) => host.until('group.status', { groupId }, ({ needs }) => needs.length > 0),
    en: /^dev wants approval to use bash: .*To publish it\.\nSee the call in Cohort, and allow or deny it\.$/,
    zh: /^dev 请求批准使用 bash：.*To publish it\.\n请在 Cohort 中/,
  },
  'a restart': {
    script: { lead: [planned()], dev: [silence] },
    async play({ host, groupId }) {
      await host.model.asked('dev')
      await host.restart()
      await host.rest(groupId)
    },
    en: /^dev was interrupted: .*\nNothing runs until you resume\.$/,
    zh: /^dev 被中断.*\n在你恢复之前/,
  },
  'a command that an unattended restart cut off': {
    script: { lead: [planned()], dev: [cutOff] },
    settings: { unattended: true },
    play: restartInCommand,
    en: /^dev was interrupted: .*\nIt is unknown whether a call took effect \(bash\)\..*"I've checked: go on"\.$/,
    zh: /^dev 被中断.*\n无法确定.*bash.*我已核实，继续/,
  },
}

test.for(Object.keys(NEEDS))('%s is a need, and the message says what to do', async (name) => {
  const { en, zh } = NEEDS[name]
  const heard = await overnight(NEEDS[name])
  expect(heard).toEqual({ needs: [expect.stringMatching(en)], failure: [], both: [expect.stringMatching(zh)] })
  expect(JSON.stringify(heard)).not.toContain('hunter2')
})

test("a member's question is quoted with room for the step, but not from a private chat", async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['lead', 'dev'])
  host.model.script({ dev: [silence] })
  await host.call('group.send', { groupId, text: '#dev go' })
  const { sessionId } = await host.model.asked('dev')
  const chat = await host.call('chat.create', { agentId: ids.lead })
  const ask = (id, ...questions) =>
    void host.process.host.prompt({ sessionId: id, kind: 'question', questions }, new AbortController().signal)
  ask(sessionId, { question: 'Which colour?' }, { question: 'x'.repeat(1000) })
  ask(sessionId, retryCard({ en: 'Down.', zh: '故障。' }))
  ask(chat.sessionId, { question: 'Is it your birthday?' })
  expect((await host.call('notification.list', {})).notifications.map(({ text }) => text)).toMatchObject([
    { en: expect.stringMatching(/^dev has a question: Which colour\?\nx{486}…\nAnswer it in Cohort\.$/) },
    { zh: 'dev 有问题要问你：是否重试委派的任务？\n请在 Cohort 中回答。' },
    { en: 'lead has a question.\nAnswer it in Cohort.' },
  ])
})

test('an assignment that is parked after its owner has looked at a cut-off command says so', async () => {
  const { needs } = await overnight({
    script: { lead: [planned(), command(assign('a', 'dev'))], dev: [cutOff, result()] },
    async play(team) {
      await restartInCommand(team)
      await team.host.call('group.resume', { groupId: team.groupId })
      await team.host.rest(team.groupId)
    },
  })
  expect(needs).toEqual([
    expect.stringMatching(/took effect \(bash\).*\nNothing runs until you resume\.$/),
    expect.stringMatching(/^"a" was cut off in a call .* once you have checked/),
  ])
})
