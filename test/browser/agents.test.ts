import { chmod } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { expect, test } from 'vitest'
import { pdf, PNG, SCAN } from '../support/documents.ts'
import { call } from '../support/model.ts'
import { button, chooseFiles, field, pickFromMenu, shown, useBrowser } from '../support/pages.ts'
import { ownHost, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host
const open = useBrowser(host)
const rows = (tab) => tab.locator('.co-sidebar section').first().locator('.co-row-main').allInnerTexts()

test('the sidebar: order by mouse and keyboard, search, pin, fork, and archive with undo', async () => {
  const [first] = [await host.agent('one'), await host.agent('two'), await host.agent('three')]
  for (const title of ['Older', 'Newer'])
    await host.ask((await host.call('chat.create', { agentId: first.id })).sessionId, title)
  const tab = await open({ name: 'home' })
  const expectRows = (...titles) => expect.poll(() => rows(tab)).toEqual(titles)
  await expectRows('one', 'Newer', 'Older', 'two', 'three')

  await button(tab, 'three').dragTo(button(tab, 'two'), { steps: 5 })
  await expectRows('one', 'Newer', 'Older', 'three', 'two')
  await button(tab, 'three').press('Alt+ArrowUp')
  await pickFromMenu(tab, 'Actions for Older', 'Pin')
  await expectRows('three', 'one', 'Older', 'Newer', 'two')

  await pickFromMenu(tab, 'Actions for Newer', 'Archive')
  await expectRows('three', 'one', 'Older', 'two')
  await button(tab, 'Undo').click()
  await pickFromMenu(tab, 'Actions for Newer', 'Fork')
  await expectRows('three', 'one', 'Older', 'Newer (2)', 'Newer', 'two')
  // The fork opens, and its composer takes the focus.
  await tab.getByRole('textbox').and(tab.locator(':focus')).waitFor()

  await button(tab, 'Search Agents').click()
  await tab.keyboard.type('OLD')
  await expectRows('one', 'Older')
  await tab.keyboard.press('Escape')
  await button(tab, 'one').press('ArrowLeft')
  await tab.reload()
  await expectRows('three', 'one', 'two')
  expect(model.requests).toHaveLength(2)
})

test('the editor keeps its draft when a save fails, refuses a bad picture by name, and stores a good one', async () => {
  await host.agent('taken')
  const { id: agentId } = await host.agent('dev')
  const tab = await open({ name: 'agent', agentId })
  const role = '<img src=x onerror=alert(1)> {{braces}} "quotes"'
  await field(tab, 'Role').fill(role)
  await field(tab, 'Handle').fill('ＴＡＫＥＮ')
  await button(tab, 'Save').click()
  await shown(tab.getByRole('alert'), 'is taken')

  const upload = (file) => chooseFiles(tab, () => button(tab, 'Upload a picture').click(), [file])
  await upload(['坏.png', 'not a picture', 'image/png'])
  await shown(tab, '"坏.png" is damaged')
  await upload(['huge.png', Buffer.alloc(9e6), 'image/png'])
  await shown(tab, '"huge.png" is over the limit')
  await upload(['good.png', PNG, 'image/png'])
  await button(tab, 'Your picture').waitFor()
  await field(tab, 'Handle').fill('dev')
  await tab.getByRole('checkbox', { name: 'bash', exact: true }).uncheck()
  await button(tab, 'Save').click()
  await shown(tab, 'Saved.')

  const { avatar, tools } = (await host.call('agent.list', {})).agents[1]
  expect([avatar.length, tools.includes('bash'), tools.includes('read')]).toEqual([64, false, true])
  await button(tab, 'Home').click()
  await shown(tab, role)
})

test("a folder is chosen with DSH's picker in the page, once, and cancelling adds nothing", async () => {
  const tab = await open({ name: 'agent' })
  const folders = tab.getByRole('group', { name: 'Knowledge folders' })
  for (const choice of ['Cancel', 'Open', 'Open']) {
    await button(folders, 'Add folder').click()
    await button(tab.getByRole('dialog'), choice).click()
    await tab.getByRole('dialog').waitFor({ state: 'detached' })
    await expect.poll(() => folders.locator('code').count()).toBe(choice === 'Open' ? 1 : 0)
  }
})

test.runIf(process.platform === 'linux')(
  "a folder is chosen with the desktop's dialog where DSH uses that",
  async () => {
    const bin = await host.folder({ zenity: '#!/bin/sh\necho /picked/文件夹\n' })
    await chmod(join(bin, 'zenity'), 0o755)
    const desktop = await ownHost({
      env: { SSH_TTY: '', SSH_CONNECTION: '', DISPLAY: ':0', PATH: bin + delimiter + process.env.PATH },
    })
    const tab = await open({ name: 'agent' }, {}, desktop.entryUrl)
    await button(tab, 'Browse').first().click()
    await expect.poll(() => field(tab, 'Workspace').inputValue()).toBe('/picked/文件夹')
  },
)

test('the starter team comes in one click, in Chinese too, and a team file is refused by name or imported', async () => {
  const tab = await open({ name: 'home' }, { locale: 'zh-CN' })
  await button(tab, '先创建团队，稍后再给目标').click()
  await expect.poll(() => rows(tab)).toEqual(['队长', '开发', '审查', '调研'])
  const [download] = await Promise.all([tab.waitForEvent('download'), button(tab, '导出').click()])
  const text = Buffer.concat(await (await download.createReadStream()).toArray()).toString()

  const importFile = (file) => chooseFiles(tab, () => button(tab, '导入').click(), [file])
  await importFile(['坏.json', text.slice(0, 100)])
  await shown(tab, '坏.json 不是有效的 JSON')
  await importFile(['notepad.json', Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')])
  await shown(tab, '已导入 4 个 Agent、1 个群')
  expect(model.requests).toEqual([])
})

test("a proposal is confirmed in the conversation's Memory tab, and an edit of the agent keeps the open chat", async () => {
  const { id: agentId } = await host.agent('dev')
  model.script({ dev: [call('cohort_memory', { op: 'propose', text: 'Tabs, not spaces.' }), 'Proposed it.'] })
  const { sessionId } = await host.call('chat.create', { agentId })
  await host.ask(sessionId, 'Remember')
  const tab = await open({ name: 'home' })
  await tab.getByRole('button', { name: /^Remember/ }).click()
  await tab.getByRole('tab', { name: 'Memory' }).click()
  await button(tab, 'Confirm').click()
  await button(tab, 'Forget').waitFor()

  await host.call('agent.update', { agentId, role: 'A new role.' })
  await host.until('chat.list', {}, ({ chats }) => chats[0].sessionId !== sessionId)
  await shown(tab, 'Proposed it.')
  await tab.getByRole('textbox').last().fill('Go on')
  await tab.keyboard.press('Enter')
  const { system, text } = await model.asked('dev', 3)
  expect([system, text]).toEqual([
    expect.stringContaining('A new role.'),
    expect.stringMatching(/Proposed it[^]*- Tabs, not spaces/),
  ])
})

test('a library is built and published, a note is written, and a routine is checked as it is typed', async () => {
  const { id: agentId } = await host.agent('dev')
  const tab = await open({ name: 'libraries' })
  await button(tab, 'New library').click()
  await tab.keyboard.type('Handbook\n')
  await chooseFiles(tab, () => button(tab, 'Import files').click(), [
    ['bad.pdf', 'x'],
    ['good.pdf', pdf(['text', { content: SCAN }])],
  ])
  await shown(tab, '"bad.pdf" is damaged')
  await button(tab, 'Publish').click()
  await shown(tab, 'Revision 1')
  await shown(tab, 'Not read: page 2')
  await button(tab, 'Remove good.pdf').click()
  await shown(tab, 'Remove good.pdf?')
  expect((await host.call('library.list', {})).libraries[0].files[1].state).toBe('published')
  await button(tab.getByRole('dialog'), 'Remove').click()
  await shown(tab, 'Removed in the draft')

  await button(tab, 'dev').click()
  await button(tab, 'New note').click()
  await tab.keyboard.type('plan.md')
  await field(tab, 'Text').fill('The plan.')
  await button(tab.getByRole('dialog'), 'Save').click()
  await button(tab, 'plan.md').waitFor()
  expect(await host.call('note.read', { agentId, path: 'plan.md' })).toEqual({ text: 'The plan.' })

  await button(tab, 'Routines').click()
  await button(tab, 'New routine').click()
  await field(tab, 'Name').fill('Morning')
  await field(tab, 'Message').fill('Report, please.')
  await field(tab, 'Schedule').fill('25:00')
  await shown(tab, '"25:00" is not a schedule')
  await field(tab, 'Schedule').fill('weekdays ９：００')
  await field(tab, 'Time zone').selectOption('Asia/Shanghai')
  await shown(tab, 'At 09:00, Monday through Friday')
  await button(tab, 'Save').click()
  await button(tab, 'Run now').click()
  await shown(tab, 'Completed')
  expect(model.requests).toMatchObject([{ who: 'dev', latest: expect.stringContaining('Report, please.') }])
})

test('a routine for a group with a captain can add its message to the queue', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', name: 'Night shift' })
  await host.call('group.pause', { groupId })
  const tab = await open({ name: 'routines' })
  await button(tab, 'New routine').click()
  await field(tab, 'Name').fill('Weekly')
  await field(tab, 'Send to').selectOption(groupId)
  await field(tab, 'Message').fill('Update the dependencies.')
  await field(tab, 'Add it to the queue as a goal').check()
  await button(tab, 'Save').click()
  await button(tab.locator('.co-card').filter({ hasText: 'Weekly' }), 'Run now').click()
  const { works } = await host.until('work.list', { groupId }, (listed) => listed.works.length > 0)
  expect(works).toMatchObject([{ goal: expect.stringContaining('Update the dependencies.'), state: 'queued' }])
  expect(model.requests).toEqual([])
})
