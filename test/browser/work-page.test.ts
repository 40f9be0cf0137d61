import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commitAll, git } from '../support/git.ts'
import { call, command, gate } from '../support/model.ts'
import { button, composer, faultsOf, field, pickFromMenu, shown, useBrowser } from '../support/pages.ts'
import { assess, assign, bash, complete, plan, result, useHost, write } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)
const { model } = host

const lines = (count) => Array.from({ length: count }, (_, index) => `export const n${index} = ${index}\n`).join('')
const REPORT = `# Prices\n\n| item | price |\n| --- | --- |\n| tea | 3 |\n\n${'More words here.\n\n'.repeat(1200)}The end.\n`
const PIXEL = 'R0lGODlhAQABAIAAAAUEBAAAACwAAAAAAQABAAACAkQBADs='

async function project(files) {
  const workspace = commitAll(await host.folder(files))
  return { ...(await host.team(['lead', 'dev', 'qa'], { mode: 'command', workspace, worktrees: true })), workspace }
}

test('a line comment, written by keyboard and kept over a reload, is sent and answered, and the work committed', async () => {
  const { groupId, workspace } = await project({
    'src/sum.js': `${lines(60)}export const sum = (a, b) => a - b\n`,
    'test/sum.test.js': 'check(1)\n',
    'old.md': 'one\ntwo\n',
  })
  const edit = `sed -i.bak 's/a - b/a * b/' src/sum.js; rm src/*.bak; echo 'check(2)' > test/sum.test.js; mv old.md new.md`
  model.script({
    lead: [plan(assign('sum', 'dev')), complete(), complete()],
    dev: [
      bash(`${edit}; echo ${PIXEL} | base64 -d > dot.gif`),
      result(),
      bash(`sed -i.bak 's/a [*] b/a + b/' src/sum.js; rm src/*.bak`),
      result('It adds now.'),
    ],
  })
  const { work } = await host.say(groupId, 'go')
  const tab = await open({ name: 'work', groupId, workId: work.id }, { height: 1000 })
  await button(tab, 'Review the changes').click()
  const file = tab.getByRole('region', { name: 'src/sum.js' })
  await file.locator('.token.keyword').first().waitFor()
  await shown(tab, 'old.md →')
  expect(await tab.locator('.co-changed-file').first().innerText()).toMatch(/sum\.test\.js\s+Protected/)
  await expect.poll(() => tab.getByAltText('After').evaluate((image) => image.naturalWidth)).toBe(1)

  await button(file, 'Comment on removed line 61').focus()
  for (const key of ['ArrowDown', 'Enter']) await tab.keyboard.press(key)
  await tab.keyboard.type('It should add.')
  expect(await faultsOf(tab)).toEqual([])
  await tab.keyboard.press('Control+Enter')
  await tab.reload()
  await shown(file, 'It should add.')
  await button(file, '57 unchanged lines').click()
  await shown(file, 'export const n0 = 0')
  await button(tab, 'Send 1 comment…').click()
  await button(tab, 'Send to the team').click()
  expect(JSON.stringify(await model.asked('dev', 3))).toMatch(/src\/sum\.js:61 .*a \* b.*It should add/)
  await shown(file, 'a + b')
  const sent = tab.getByRole('region', { name: 'Your last comments' })
  for (const text of ['It should add.', 'It adds now.']) await shown(sent, text)
  expect(await sent.locator('code').innerText()).toBe('export const sum = (a, b) => a * b')
  expect(await faultsOf(tab)).toEqual([])

  await button(tab, 'Commit…').click()
  await button(tab.getByRole('dialog'), 'Commit').click()
  await shown(tab, 'Committed as')
  expect(git(workspace, 'show', 'HEAD:src/sum.js')).toContain('a + b')
  const facts = tab.locator('.co-work-facts')
  await shown(facts, git(workspace, 'rev-parse', 'HEAD').slice(0, 10))
  await facts.getByTitle(git(workspace, 'branch', '--show-current'), { exact: true }).waitFor()

  await tab.goBack()
  await shown(tab.getByRole('region', { name: 'Final report' }), 'All done.')
  expect(await tab.locator('.co-node').count()).toBe(0)
  await tab.goForward()
  await file.waitFor()
})

test('a running work shows its calls and files, its thread tells each step, and its report is one click away', async () => {
  const { groupId } = await project({ 'report.md': REPORT })
  const working = gate(result('See report.md.'))
  model.script({
    lead: [plan(assign('prices', 'dev', { reviewer: 'qa', check: 'test -f report.md' })), complete()],
    dev: [bash(`sed -i.bak 's/tea | 3/tea | 4/' report.md; rm *.bak`), working, result('Again.')],
    qa: [assess('reject', 'Too dear.'), assess()],
  })
  const { id: workId } = await host.call('work.create', { groupId, goal: 'Raise the price' })
  const tab = await open({ name: 'home' }, { height: 1400 })
  await tab.evaluate((hash) => (location.hash = hash), `#cohort/group/${groupId}/work/${workId}`)
  const now = tab.getByRole('region', { name: 'Now' })
  await shown(now, 'sed -i.bak')
  await shown(now.getByRole('group', { name: 'Files touched' }), 'report.md')
  expect(await faultsOf(tab)).toEqual([])
  working.open()
  await host.rest(groupId)

  await button(tab, 'Activity').click()
  for (const text of ['Approved prices', 'Rejected prices', 'The check of "prices" passed.']) await shown(tab, text)
  await shown(tab, 'Do prices.')
  await button(tab, 'Open report.md').click()
  const sheet = tab.getByRole('dialog')
  await sheet.getByRole('cell', { name: '4' }).waitFor()
  await shown(sheet, 'The end.')
  const [download] = await Promise.all([tab.waitForEvent('download'), button(sheet, 'Download').click()])
  expect(readFileSync(await download.path(), 'utf8')).toBe(REPORT.replace('tea | 3', 'tea | 4'))
  await tab.keyboard.press('Escape')
  await button(tab, '1 file changed').first().click()
  await sheet.getByRole('cell', { name: '4' }).waitFor()
  await shown(sheet, 'The end.')
})

test("a goal that changed under its dialog is saved after a look, and a thread's message is the work's", async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  await host.call('group.pause', { groupId })
  const { id: workId } = await host.call('work.create', { groupId, goal: 'First' })
  const tab = await open({ name: 'work', groupId, workId, tab: 'activity' }, { width: 390 })
  await pickFromMenu(tab, 'Actions for this work', 'Edit the goal')
  await field(tab, 'Goal').fill('Mine')
  await host.call('work.update', { workId, goal: 'Theirs' })
  await button(tab, 'Save').click()
  await shown(tab, 'The goal is now: Theirs')
  await button(tab, 'Save').click()
  await tab.getByRole('heading', { name: 'Mine' }).waitFor()

  await composer(tab).fill('Keep it short.')
  await composer(tab).press('Enter')
  await shown(tab.getByRole('log'), 'Keep it short.')
  expect((await host.call('group.messages', { groupId, workId })).messages[0].text).toBe('Keep it short.')
  expect(await faultsOf(tab)).toEqual([])
})

test('a stopped work is taken up again, an outage is tried at once, and a failed check leads to the diff', async () => {
  const { groupId } = await project({ 'a.txt': 'a\n' })
  const { id: workId } = await host.call('work.create', { groupId, goal: 'Go', checks: ['false'] })
  await host.rest(groupId)
  await host.call('work.stop', { workId })
  model.script({
    lead: [command({ op: 'acknowledge' }, assign('a', 'dev'))],
    dev: [{ error: [429, 'Slow down'], retryAfter: 600 }, bash('echo b > a.txt'), result()],
  })
  model.otherwise = complete()
  const tab = await open({ name: 'work', groupId, workId }, { width: 390 })
  await button(tab, 'Take it up again…').click()
  await button(tab, 'Send to the team').click()
  await button(tab, 'Try now').click()
  await shown(tab, 'The work awaits your acceptance.')
  await shown(tab.locator('.co-work-head'), 'Checks failed')
  expect(await faultsOf(tab)).toEqual([])
  await button(tab, 'Review the changes').click()
  await tab.getByRole('region', { name: 'a.txt' }).waitFor()
})

test("a halted work's head offers to go on", async () => {
  const { groupId } = await project({ 'a.txt': 'a\n' })
  model.otherwise = call('cohort_command', '{"ops":[{"op":"cut')
  const { id: workId } = await host.call('work.create', { groupId, goal: 'Go' })
  await host.until('group.status', { groupId }, ({ needs }) => needs.some(({ kind }) => kind === 'halted'))
  await host.rest(groupId)
  model.script({ lead: [command({ op: 'acknowledge' }, assign('a', 'dev')), complete()], dev: [result()] })
  const tab = await open({ name: 'work', groupId, workId })
  await button(tab.locator('.co-work-head'), 'Continue').click()
  expect(await tab.getByRole('region', { name: 'Final report' }).innerText()).toContain('All done.')
})

test('the chat follows two members that stream, and a run is undone from its message much later', async () => {
  const { groupId, workspace, ids } = await host.team(['dev', 'qa'])
  model.script({ dev: [write('made.txt', 'x'), 'Made it.'] })
  for (let turn = 0; turn < 6; turn++) await host.say(groupId, `message ${turn}`)
  const tab = await open({ name: 'group', groupId })
  async function* stream(name) {
    for (let part = 1; part <= 25; part++) {
      yield `${name} paragraph ${part}.\n\n`
      if (part % 5 === 0) await shown(tab, `${name} paragraph ${part}.`)
    }
  }
  model.script({ dev: [{ text: stream('dev') }], qa: [{ text: stream('qa') }] })
  await host.call('agent.update', { agentId: ids.qa, permission: 'read-only' })
  await host.say(groupId, '#all go')
  await tab.locator('[data-live]').first().waitFor({ state: 'detached' })
  const log = tab.getByRole('log')
  await expect.poll(() => log.evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop)).toBeLessThan(48)

  await log.press('Home')
  await button(tab, '1 file changed').click()
  await button(tab, 'Undo this run').click()
  await button(tab, 'Undo').click()
  await button(tab, 'Redo').waitFor()
  expect(() => readFileSync(join(workspace, 'made.txt'))).toThrow('ENOENT')
})

test('files that several works leave out are named in each thread, and once in the chat', async () => {
  const { groupId, workspace } = await project({ 'a.txt': 'a\n' })
  writeFileSync(join(workspace, 'a.txt'), 'mine\n')
  let workId
  for (const key of ['one', 'two']) {
    model.script({
      lead: [command({ op: 'acknowledge' }, assign(key, 'dev')), complete()],
      dev: [bash(`touch ${key}.txt`), result()],
    })
    workId = (
      await host.call('work.create', { groupId, goal: key, checks: [`test -f ${key}.txt -a ! -f ${'n'.repeat(80)}`] })
    ).id
    await host.until('work.get', { workId }, ({ state }) => state === 'completed')
  }
  const tab = await open({ name: 'work', groupId, workId }, { height: 2000 })
  await shown(tab.getByRole('region', { name: 'Results' }), 'In the verified result')
  await shown(tab.getByRole('region', { name: 'Verdict' }), /Passed: .*n…(?!\.)/)
  await button(tab, 'Activity').click()
  await shown(tab, 'your uncommitted changes to: a.txt')
  await button(tab, "Ask in the group's chat").click()
  await shown(tab.getByRole('log'), 'Do one.')
  expect(await tab.getByText('your uncommitted changes to: a.txt').count()).toBe(1)
})

test('changed files of one name are told apart by their folders', async () => {
  const { groupId } = await host.team(['dev'], { workspace: await host.folder() })
  model.script({ dev: [bash('mkdir api web; touch api/index.js web/index.js web/style.css'), 'Made them.'] })
  await host.say(groupId, 'go')
  const tab = await open({ name: 'group', groupId })
  await expect
    .poll(() => tab.locator('.co-file').allInnerTexts())
    .toEqual(['api/index.js', 'web/index.js', 'style.css'])
})
