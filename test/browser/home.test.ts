import { expect, test } from 'vitest'
import { writeFiles } from '../support/driver.ts'
import { commitAll, git } from '../support/git.ts'
import { call, command, gate, silence } from '../support/model.ts'
import { button, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { useReceiver } from '../support/receiver.ts'
import { assign, bash, complete, result, useHost } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const host = useHost({
  config: { maxWorkRecoveries: 0 },
  // After a restart, 0.2 would hot-swap its own plugins in open tabs, which its page doesn't survive.
  patch: IS_DSH_0_2 ? [{ id: 'client-hmr', disabled: true }] : [],
})
const { model } = host
const open = useBrowser(host)
const region = (tab, name) => tab.getByRole('region', { name, exact: true })

async function shop(settings = {}) {
  const workspace = commitAll(await host.folder({ 'add.js': 'a - b\n' }))
  const team = await host.team(['lead', 'dev'], {
    name: 'Shop',
    mode: 'command',
    workspace,
    worktrees: true,
    ...settings,
  })
  const run = async (goal) => {
    await host.call('work.create', { groupId: team.groupId, goal })
    await host.rest(team.groupId)
  }
  return { ...team, run }
}

test('a price set beforehand, a goal given on Home, and two clicks from there to its commit', async () => {
  const { groupId, workspace } = await shop({ checks: ['grep -q a add.js'] })
  const receiver = await useReceiver([204])
  const notifier = await host.call('notifier.create', { kind: 'webhook', url: receiver.url })
  const tab = await open({ name: 'group', groupId, panel: 'usage' })
  await shown(tab.locator('.co-group-header'), git(workspace, 'branch', '--show-current'))
  await shown(tab.locator('.co-group-header'), workspace)
  await button(tab, 'Set the price').click()
  for (const [name, price] of [
    ['Input', '0'],
    ['Cached input', '0'],
    ['Output', '30557400'],
  ])
    await field(tab, name).fill(price)
  await button(tab.getByRole('dialog'), 'Save').click()

  const working = gate(result())
  model.script({
    lead: [command(assign('a', 'dev')), command({ op: 'complete', report: 'It sums now.', commit: 'Fix add' })],
    dev: [bash('echo "a + b" > add.js'), working],
  })
  await button(tab, 'Home').click()
  await field(tab, 'Goal').fill('Make add add')
  await tab.keyboard.press('Enter')
  await shown(region(tab, 'Running'), 'dev · Assignment')
  working.open()
  const row = region(tab, 'Ready to review').getByRole('listitem')
  for (const text of ['Make add add', 'Shop', 'Verified', 'No test shows this change.', '+1 −1', 'Cost 1,222.30'])
    await shown(row, text)
  expect(JSON.parse((await receiver.request(1)).body).data.text).toMatch(/\n1 file changed, \+1 −1 · Cost 1,222\.30$/)
  await host.call('notifier.delete', { notifierId: notifier.id })
  expect(await faultsOf(tab)).toEqual([])

  await writeFiles(workspace, { 'add.js': 'a * b\n' })
  git(workspace, 'commit', '--quiet', '--all', '--message', 'Multiply')
  await tab.reload()
  await shown(row, 'It conflicts with your branch in add.js.')
  await button(row, 'Reopen on the new base').waitFor()
  git(workspace, 'reset', '--quiet', '--hard', 'HEAD~')
  await tab.reload()
  await button(row, 'Commit…').click()
  await button(tab.getByRole('dialog'), 'Commit').click()
  await shown(region(tab, 'Finished lately'), 'Committed')
  expect(git(workspace, 'log', '-1', '--format=%s')).toBe('Fix add')

  await field(tab, 'Search works and messages').fill('MAKE')
  await shown(region(tab, 'Works'), 'Make add add')
  await field(tab, 'Search works and messages').fill('sums')
  await shown(region(tab, 'Messages'), 'It sums now.')
  await field(tab, 'Search works and messages').fill('')

  await host.rest(groupId)
  const requests = []
  tab.on('request', (request) => request.url().includes('api/cohort/call') && requests.push(Date.now()))
  await tab.clock.install()
  await tab.reload()
  await shown(region(tab, 'Finished lately'), 'Committed')
  // Idle begins once the page has read all that it shows.
  await expect.poll(() => Date.now() - requests.at(-1), { timeout: 30_000 }).toBeGreaterThan(2000)
  requests.length = 0
  await tab.clock.fastForward('10:00')
  await tab.evaluate(() => fetch(location.pathname).then(({ status }) => status))
  expect(requests).toEqual([])
})

test('a work that came to await acceptance with no page open shows its size, and its conflict', async () => {
  const { groupId, run, workspace } = await shop({ needsAcceptance: true })
  model.script({ lead: [command(assign('a', 'dev')), complete()], dev: [bash('echo "a + b" > add.js'), result()] })
  await run('Make add add')
  await writeFiles(workspace, { 'add.js': 'a * b\n' })
  git(workspace, 'commit', '--quiet', '--all', '--message', 'Multiply')
  const tab = await open({ name: 'home' })
  const card = region(tab, 'Needs you').getByRole('group')
  for (const text of ['+1 −1', 'It conflicts with your branch in add.js.']) await shown(card, text)
  expect(await faultsOf(tab)).toEqual([])

  await button(card, 'Review the changes').click()
  model.script({ lead: [complete()], dev: [bash('echo "a * b + b" > add.js'), result()] })
  await button(tab, 'Reopen on the new base').click()
  await shown(tab, 'a * b + b')
  await tab.getByText('It conflicts with your branch').waitFor({ state: 'detached' })
  await host.rest(groupId)
  await host.call('group.stop', { groupId })
})

test('a failing check and a question show why, and are resolved on Home', async () => {
  const { run } = await shop()
  model.script({
    lead: [command(assign('a', 'dev', { check: 'echo "expected 5, got $((2 - 3))"; false' }))],
    dev: [result()],
  })
  await run('Fix the sum')
  model.reset()
  model.script({ lead: [command({ op: 'ask', question: 'Which one?\n\n- **SQLite**\n- Postgres' })] })
  await run('Pick a database')
  const tab = await open({ name: 'home' }, { width: 390, colorScheme: 'dark' })
  const card = (text) => region(tab, 'Needs you').getByRole('group').filter({ hasText: text })
  await shown(card('Fix the sum'), 'expected 5, got -1')
  await card('Pick a database').locator('li strong', { hasText: 'SQLite' }).waitFor()
  expect(await faultsOf(tab)).toEqual([])

  model.script({ lead: [complete()] })
  await field(tab, 'Your answer').fill('SQLite, please')
  await tab.keyboard.press('Enter')
  await shown(region(tab, 'Finished lately'), 'Pick a database')
  expect(model.of('lead').at(-1).latest).toContain('SQLite, please')
  model.script({ lead: [complete()] })
  await button(card('Fix the sum'), 'Accept as it is').click()
  await shown(region(tab, 'Finished lately'), 'Fix the sum')
})

test('a captain that leaves a partial result undecided is told on Home what to do', async () => {
  const { run } = await shop()
  const partial = result('The parser is missing.', 'partial')
  model.script({ lead: [command(assign('a', 'dev')), 'Hm.', 'Hm.'], dev: [partial] })
  await run('Parse dates')
  const tab = await open({ name: 'home' })
  const card = region(tab, 'Needs you').getByRole('group')
  await shown(card, 'The parser is missing.')
  const handled = [{ op: 'classify', as: 'change' }, { op: 'acknowledge' }, { op: 'drop', key: 'a' }]
  model.script({ lead: [command(...handled, { op: 'complete', report: 'Left out.' })] })
  await button(card, 'Tell the captain').click()
  await field(tab, 'What should it do?').fill('Do without it')
  await button(tab.getByRole('dialog'), 'Send').click()
  await shown(region(tab, 'Finished lately'), 'Parse dates')
  expect(model.of('lead')[3].latest).toContain('Do without it')
})

test('a delegation from an ordinary session is approved on Home, and followed on the desk', async () => {
  const dev = await host.agent('dev')
  const [busy, answering] = [gate(), gate('The answer.')]
  model.script({
    ordinary: [call('delegate_agent', { preset: '#dev', task: 'Look into it' })],
    dev: [busy, bash('true', { sandbox_permissions: 'danger-full-access', justification: 'Needed.' }), answering],
  })
  await host.type((await host.call('chat.create', { agentId: dev.id })).sessionId, 'Keep busy')
  await model.asked('dev', 1)
  await host.type((await host.dsh('session.create', { cwd: await host.folder() })).sessionId, 'Delegate')
  const tab = await open({ name: 'home' })
  await button(region(tab, 'Needs you'), 'Approve').click()
  await button(tab, 'Desk').click()
  const card = region(tab, 'Delegations')
  await shown(card, 'Queued')
  busy.open()
  await shown(card, 'Waiting for you')
  const [{ id: promptId }] = (await host.call('inbox.list', {})).needs
  await host.call('prompt.answer', { promptId, answer: { allow: false } })
  await shown(card, 'Running')
  await shown(tab.locator('summary'), '1 running')
  answering.open()
  await button(card, 'Open the result').click()
  await shown(tab, 'The answer.')
  expect(await tab.locator('.co-main').count()).toBe(0)
})

test("a routine's past run is in the routine's zone, and leads to what it produced", async () => {
  const { groupId } = await host.team(['dev'])
  const timeZone = 'Asia/Kathmandu'
  const target = { kind: 'group', id: groupId }
  const { id: routineId } = await host.call('routine.create', {
    name: 'Daily',
    target,
    text: 'Report',
    cron: '0 9 29 2 *',
    timeZone,
  })
  model.script({ dev: ['All is well.'] })
  await host.call('routine.run', { routineId })
  const [{ runs }] = (await host.call('routine.list', {})).routines
  const tab = await open({ name: 'routines' })
  await tab.getByText('Past runs').click()
  const time = new Date(runs[0].startedAt).toLocaleTimeString('en-GB', { timeZone, timeStyle: 'short', hour12: true })
  expect(await tab.locator('details li').innerText()).toContain(time.replace(/^0+:/, '12:').replace(/^0|\s.*/g, ''))
  await button(tab, 'Open the messages').click()
  await shown(tab.getByRole('log'), 'All is well.')
})

test('a page says that DSH has gone down, in every tab, until it is back', async () => {
  const { groupId } = await host.team(['dev'])
  async function* halfway() {
    yield 'I have begun'
    await silence()
  }
  model.script({ dev: [{ text: halfway() }] })
  const tab = await open({ name: 'group', groupId }, { width: 390 })
  const other = await tab.context().newPage()
  await other.goto(tab.url())
  const clipped = await tab.locator('.co-composer textarea').evaluate((area) => {
    const pen = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font: getComputedStyle(area).font })
    const { paddingLeft, paddingRight } = getComputedStyle(area)
    return (
      pen.measureText(area.placeholder).width > area.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight)
    )
  })
  expect(clipped).toBe(false)
  await host.call('group.send', { groupId, text: 'Go' })
  for (const each of [tab, other]) await shown(each, 'Replying')
  await host.stop('SIGKILL')
  for (const each of [tab, other]) await shown(each, "DSH isn't answering")
  expect(await tab.getByText('Replying').count()).toBe(0)
  await host.start()
  await tab.getByText("DSH isn't answering").waitFor({ state: 'detached' })
})
