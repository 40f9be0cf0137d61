import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { button, chooseFiles, composer, field, pickFromMenu, shown, useBrowser } from '../support/pages.ts'
import { assess, assign, bash, complete, plan, result, useHost, write } from '../support/suite.ts'

const host = useHost()
const { model } = host
const open = useBrowser(host)
const READER = { permission: 'read-only' }
const liveRow = (tab, name) => tab.locator('[data-live]').filter({ has: button(tab, name) })

test('hidden approval: two requests survive a reload, and each answer reaches its own member', async () => {
  const { groupId, ids } = await host.team(['dev', 'qa'], { workspace: '' })
  const escalate = (name) =>
    bash(`touch ${name}`, { sandbox_permissions: 'danger-full-access', justification: 'Needed.' })
  model.script({ dev: [escalate('by-dev')], qa: [escalate('by-qa')] })
  const tab = await open({ name: 'group', groupId })
  await host.call('group.send', { groupId, text: '#all go' })
  await shown(liveRow(tab, 'qa'), 'touch by-qa')
  await composer(tab).fill('my draft')
  await tab.reload()
  await shown(liveRow(tab, 'dev'), 'touch by-dev')
  await button(liveRow(tab, 'dev'), 'Allow once').click()
  await button(liveRow(tab, 'qa'), 'Deny').click()
  await host.rest(groupId)
  const made = (name) => existsSync(join(host.dataRoot, 'agents', ids[name], 'workspace', `by-${name}`))
  expect([made('dev'), made('qa'), await composer(tab).inputValue()]).toEqual([true, false, 'my draft'])
})

test("a member's question is answered from the inbox", async () => {
  const { groupId } = await host.team(['dev'])
  model.script({
    dev: [
      call('ask_user_question', {
        questions: [{ id: 'q', question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }],
      }),
    ],
  })
  await host.call('group.send', { groupId, text: 'paint' })
  const tab = await open({ name: 'home' })
  await tab.getByRole('radio', { name: 'Blue' }).check()
  await button(tab, 'Reply').click()
  expect((await model.asked('dev', 2)).latest).toContain('Blue')
})

test("three members stream while the human reads older messages, and the view doesn't move", async () => {
  const { groupId } = await host.team({ a: READER, b: READER, c: READER })
  for (let index = 0; index < 100; index++) await host.call('group.send', { groupId, text: `#human note ${index}` })
  const more = gate()
  model.otherwise = ({ who }) => ({
    text: (async function* () {
      yield `${who} starts\n\n`
      await more()
      for (let line = 0; line < 30; line++) yield `${who} line ${line}\n\n`
    })(),
  })
  const tab = await open({ name: 'group', groupId })
  await composer(tab).fill('#all go')
  await tab.keyboard.press('Enter')
  for (const who of ['a', 'b', 'c']) await shown(tab, `${who} starts`)

  // Far enough up to need older pages.
  const note = tab.getByText('#human note 30', { exact: true })
  await tab.getByRole('log').hover()
  await expect.poll(() => tab.mouse.wheel(0, -500).then(() => note.count()), { interval: 20 }).toBe(1)
  await note.scrollIntoViewIfNeeded()
  await note.hover()
  const before = await note.boundingBox()
  more.open()
  await host.rest(groupId)
  await expect.poll(() => button(tab, 'Stop').isDisabled()).toBe(true)
  expect(await note.boundingBox()).toEqual(before)

  await button(tab, 'To the latest message').click()
  await button(tab, 'To the latest message').waitFor({ state: 'detached' })
  await button(tab, 'Search messages').click()
  await tab.keyboard.type('note 7')
  await tab.getByRole('button', { name: /#human note 7$/ }).click()
  await expect
    .poll(() =>
      tab
        .locator('[data-found=true]')
        .evaluate(
          (row) =>
            row.getBoundingClientRect().top > 0 &&
            row.getBoundingClientRect().bottom < innerHeight &&
            row.querySelector('p').textContent,
        ),
    )
    .toBe('#human note 7')
})

test('a reader at the bottom follows a growing reply', async () => {
  const { groupId } = await host.team(['dev'])
  model.script({
    dev: [
      {
        text: (async function* () {
          for (let line = 0; line < 60; line++) yield `line ${line}\n\n`
        })(),
      },
    ],
  })
  const tab = await open({ name: 'group', groupId })
  await host.say(groupId, 'go')
  await expect.poll(async () => (await tab.getByText('line 59').boundingBox()).y).toBeLessThan(700)
})

test('script tags, javascript links and remote images run nothing and fetch nothing', async () => {
  const markup = '<img src=http://example.invalid/a onerror=window.ran=1><script>window.ran=1</script>'
  const { groupId } = await host.team({ dev: { name: markup } }, { name: markup })
  const reply = `${markup}\n\n[click](javascript:window.ran=1) ![picture](http://example.invalid/b.png) ![by reference][r]\n\n[r]: http://example.invalid/c.png`
  model.script({ dev: [write('<img src=x onerror=window.ran=1>.md', reply), reply] })
  const tab = await open({ name: 'group', groupId })
  const fetched = []
  tab.on(
    'request',
    (request) =>
      !/^(data:|http:\/\/127\.0\.0\.1:\d+\/api\/)/.test(request.url()) &&
      request.resourceType() === 'image' &&
      fetched.push(request.url()),
  )
  await host.call('group.send', { groupId, text: markup, attachments: [await host.upload(`${markup}.txt`, 'x')] })
  await host.rest(groupId)
  await tab.getByRole('link', { name: 'picture' }).waitFor()
  await tab.getByText('click').click()
  await button(tab, 'Progress').click()
  await button(tab, 'Artifacts 1').click()
  await tab.locator('summary', { hasText: 'onerror' }).click()
  await tab.getByRole('link', { name: 'picture' }).waitFor()
  expect([await tab.evaluate(() => window.ran), fetched, await tab.locator('a[href^=javascript]').count()]).toEqual([
    undefined,
    [],
    0,
  ])
})

test('a failed upload holds the message back and can be retried; @ and / look in the member’s session', async () => {
  const { groupId } = await host.team(['dev'], { workspace: await host.folder({ 'docs/plan.md': '' }) })
  const tab = await open({ name: 'group', groupId })
  await composer(tab).pressSequentially('/mod')
  await tab.getByRole('option', { name: '/model' }).click()
  await tab.keyboard.press('Enter')
  await shown(tab, '/model needs exactly one #member')
  await composer(tab).fill('')
  await composer(tab).pressSequentially('see @plan')
  await tab.getByRole('option', { name: 'docs/plan.md' }).click()

  await tab.route('**/api/cohort/upload*', (route) => route.abort(), { times: 1 })
  await chooseFiles(tab, () => pickFromMenu(tab, 'Add', 'Attach files'), [['需求 文档.bin', 'content']])
  await button(tab, 'Retry 需求 文档.bin').waitFor()
  expect(await button(tab, 'Send').isDisabled()).toBe(true)
  await button(tab, 'Retry 需求 文档.bin').click()
  await button(tab, 'Send').click()
  expect((await model.asked('dev')).latest).toMatch(/> see @docs\/plan\.md[^]*需求 文档\.bin/)
})

test('a message becomes a task, a run is undone, and a budget warns', async () => {
  const { groupId, workspace } = await host.team(['dev'])
  model.script({ dev: [bash('echo x > made.txt'), 'Made.'] })
  await host.say(groupId, 'make it')
  const tab = await open({ name: 'group', groupId })
  await tab.getByText('Dispatch log').click()
  await button(tab, 'Undo this run').click()
  await shown(tab.getByRole('dialog'), 'made.txt')
  await button(tab, 'Undo').click()
  await button(tab, 'Redo').waitFor()
  expect(existsSync(join(workspace, 'made.txt'))).toBe(false)

  await button(tab.locator('.co-main'), 'Usage').click()
  await field(tab, 'Token budget').fill('200')
  await field(tab, 'Stop at budget').uncheck()
  await button(tab, 'Save').click()
  await shown(tab, 'Over the budget by 20 tokens (10%): 220 used of 200')
  await button(tab, 'Chat').click()

  await pickFromMenu(tab, 'Actions for this message', 'Add to tasks')
  await button(tab, 'Progress').click()
  await tab.locator('summary', { hasText: 'Made.' }).click()
  expect(model.requests).toHaveLength(2)
  await button(tab, 'Continue').click()
  await composer(tab).waitFor()
  expect((await model.asked('dev', 3)).latest).toContain('continues a task')
})

test('a work: the plan is approved, a stale form is refused with its draft kept, and the result is accepted', async () => {
  const { groupId } = await host.team(['lead', 'dev', 'qa'], { mode: 'command', planApproval: true })
  model.script({
    lead: [plan(assign('build', 'dev', { check: 'echo checked', reviewer: 'qa' })), complete('The final report.')],
    dev: [result()],
    qa: [assess()],
  })
  const { work } = await host.say(groupId, 'go')
  const tab = await open({ name: 'group', groupId })
  await button(tab, 'Look at the plan').click()
  await shown(tab, '$ echo checked')
  await pickFromMenu(tab, 'Actions for this work', 'Require my acceptance')
  await shown(tab, 'It ends only with your acceptance')

  await button(tab, 'Edit').click()
  await field(tab, 'Requirements').fill('From the form.')
  const [{ id: assignmentId }] = (await host.call('work.get', { workId: work.id })).assignments
  await host.call('assignment.update', { assignmentId, requirements: 'From elsewhere.' })
  await button(tab, 'Save').click()
  await shown(tab.getByRole('dialog'), 'The requirements are now: From elsewhere.')
  expect(await field(tab, 'Requirements').inputValue()).toBe('From the form.')
  await button(tab, 'Save').click()

  await shown(tab.getByRole('list', { name: 'The plan' }), 'From the form.')
  expect(model.requests).toHaveLength(1)
  await button(tab, 'Approve the plan').click()
  await button(tab, 'Accept').click()
  await shown(tab, 'Accepted by you')
  expect(model.of('dev')[0].latest).toContain('From the form.')
  expect(await tab.getByRole('region', { name: 'Results' }).locator('.co-tag').allInnerTexts()).toEqual([
    'Claimed',
    'Reviewed',
    'Check passed',
    'Accepted',
  ])
})
