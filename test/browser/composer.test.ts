import { linkSync, mkdirSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../../scripts/dsh.ts'
import { writeFiles } from '../support/driver.ts'
import { button, composer, faultsOf, posted, shown, useBrowser } from '../support/pages.ts'
import { assign, complete, plan, result, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host
const open = useBrowser(host)
const PICTURE = await readFile(join(ROOT, 'docs/images/changes-en.png'), 'base64')
const option = (tab, name) => tab.getByRole('option', { name }).first()
const emptied = (tab) => expect.poll(() => composer(tab).inputValue()).toBe('')
const offered = async (groupId, agentId, trigger, query) =>
  (await host.call('group.references', { groupId, agentId, trigger, query })).references

/** Pastes or drops a picture. */
function give(target, how, name) {
  return target.evaluate(
    (element, [type, fileName, base64]) => {
      const data = new DataTransfer()
      const bytes = Uint8Array.from(atob(base64), (character) => character.codePointAt(0))
      data.items.add(new File([bytes], fileName, { type: 'image/png' }))
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data }
      element.dispatchEvent(type === 'paste' ? new ClipboardEvent(type, init) : new DragEvent(type, init))
    },
    [how, name, PICTURE],
  )
}

test("a chat's first message has DSH's own composer, and none of the pickers that would change its agent", async () => {
  await host.agent('dev', { workspace: await host.folder({ 'docs/plan.md': '' }) })
  const tab = await open({ name: 'home' })
  await button(tab, 'dev').first().hover()
  await button(tab, 'New chat with dev').first().click()
  await composer(tab).waitFor()
  await tab.reload()
  await shown(tab.locator('.co-first'), 'You do the dev work.')
  const seat = tab.locator('[data-composer-seat]')
  const bar = seat.locator('[data-slot="conversation.composer.bar"]')
  expect(await seat.getByRole('button').count()).toBe(await bar.getByRole('button').count())
  await shown(bar, /Workspace Write/i)

  await composer(tab).pressSequentially('/model')
  await option(tab, /model/i).click()
  await tab
    .getByText(/deepseek-v4-pro/i)
    .first()
    .click()
  await host.until('chat.list', {}, ({ chats }) => chats[0].overrides.model)
  await composer(tab).pressSequentially('see @plan')
  await option(tab, 'plan.md').click()
  await give(composer(tab), 'paste', 'shot.png')
  await bar.getByRole('img', { name: 'shot.png' }).waitFor()
  await bar.getByRole('button', { name: /^Send/ }).click()
  const { body, text, raw } = await model.asked('dev')
  expect(body.model).toBe('deepseek-v4-pro')
  expect(text).toContain('see @docs/plan.md')
  expect(raw).toMatch(/"type":"(?:image|file)/)
  await tab.locator('.co-first').waitFor({ state: 'detached' })
})

test("/model and /permission open a picker in the page's language, and no command or request is lost", async () => {
  const { groupId, ids } = await host.team(['lead', 'dev'])
  const overrides = (holds) =>
    host.until('group.list', {}, ({ groups }) =>
      holds(groups.find(({ id }) => id === groupId).overrides[ids.dev] ?? {}),
    )
  const tab = await open({ name: 'group', groupId }, { locale: 'zh-CN' })

  await composer(tab).fill('#dev /model')
  await button(tab, '发送').click()
  await option(tab, 'tiny').click()
  await overrides(({ model: picked }) => picked?.model === 'tiny')
  await emptied(tab)

  await composer(tab).pressSequentially('#dev /permission')
  await option(tab, '/permission').waitFor()
  await tab.keyboard.press('Enter')
  await option(tab, '只读').waitFor()
  expect(await tab.getByRole('option', { selected: true }).innerText()).toContain('可写工作区')
  expect(await faultsOf(tab)).toEqual([])
  await option(tab, '完全访问').click()
  await button(tab, '取消').click()
  await composer(tab).fill('#dev /permission 只')
  await option(tab, '只读').click()
  await shown(tab, '/permission #dev：只读')
  await emptied(tab)

  // Enter comes before the page has worked out who is named.
  await composer(tab).evaluate(async (box) => {
    box.focus()
    document.execCommand('insertText', false, '#dev /permission')
    await Promise.resolve()
    box.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true }))
  })
  await option(tab, '只读').waitFor()

  await composer(tab).fill('#dev /plan')
  await button(tab, '发送').click()
  await shown(tab, '已进入计划模式')
  await emptied(tab)
  expect(model.requests).toEqual([])

  await composer(tab).fill('/model #dev pro and fix the login')
  await tab.keyboard.press('Enter')
  const { body, latest, text } = await model.asked('dev')
  expect(body.model).toBe('deepseek-v4-pro')
  expect(latest).toContain('> #dev and fix the login')
  expect(text).toContain('Give the plan as your reply')
  expect(text).not.toContain('#dev /plan')
  await emptied(tab)
})

test('sessions show by title, a reply quotes, and a dropped image shows and is warned about', async () => {
  const { groupId, ids } = await host.team(['lead', '小王'], { workspace: await host.folder({ 'README.md': '' }) })
  const chat = await host.call('chat.create', { agentId: ids.lead })
  model.script({ lead: ['The password rule is zebra.'], 小王: ['方案一更快，方案二更稳。'] })
  await host.ask(chat.sessionId, 'login')
  await host.call('chat.update', { chatId: chat.id, title: 'Login #lead notes' })
  const tab = await open({ name: 'group', groupId }, { locale: 'zh-CN' })

  await composer(tab).pressSequentially('看一下PR#小')
  await option(tab, '小王').click()
  await composer(tab).pressSequentially('和@READ')
  await option(tab, 'README.md').click()
  await composer(tab).pressSequentially('@')
  await option(tab, 'Login #lead notes').waitFor()
  await option(tab, 'Login #lead notes').click()
  await tab.reload()
  expect(await composer(tab).inputValue()).toBe('看一下PR #小王 和 @README.md @Login #lead notes ')
  await composer(tab).press('Enter')
  expect((await model.asked('小王')).text).toContain('The password rule is zebra.')
  await posted(tab, '方案一更快').waitFor()
  await emptied(tab)
  expect(await tab.locator('.co-bubble').innerText()).toBe('看一下PR #小王 和 @README.md Login #lead notes ')
  const [{ id: messageId }] = (await host.call('group.messages', { groupId })).messages
  expect((await host.call('task.create', { messageId })).title).toBe('看一下PR #小王 和 @README.md @Login #lead notes')

  await button(posted(tab, '方案一更快'), '回复此消息').click()
  await tab.keyboard.type('展开讲讲')
  await give(tab.getByRole('log'), 'drop', '截图.png')
  const thumbnail = tab.locator('.co-composer').getByRole('img', { name: '截图.png' })
  await expect.poll(() => thumbnail.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0)
  await shown(tab, '小王 看不到图片')
  expect(await faultsOf(tab)).toEqual([])
  await tab.getByRole('button', { name: '小王 在此群的模型' }).click()
  await tab.getByRole('menuitemcheckbox', { name: /v4-pro/i }).click()
  await tab.getByText('看不到图片').waitFor({ state: 'detached' })
  await button(tab, '发送').click()
  const { latest, raw } = await model.asked('小王', 2)
  expect(latest).toMatch(/> #小王 展开讲讲\n.*\nThat is in reply to \[\d+\] #小王:\n> 方案一更快，方案二更稳。/)
  expect(raw).toMatch(/"type":"(?:image|file)/)
  await shown(tab.getByRole('log'), '小王：方案一更快')
  expect(model.of('lead')).toHaveLength(1)
})

test('a skill that is added after a member has run is offered, and loads', async () => {
  const storage = await host.folder()
  const { groupId, ids } = await host.team({ dev: { storage } })
  await host.say(groupId, 'hello')
  await writeFiles(storage, {
    'skills/daily/SKILL.md': '---\nname: daily\ndescription: A report.\n---\nThe daily steps.',
  })
  expect(await offered(groupId, ids.dev, '/', 'dai')).toMatchObject([{ kind: 'skill', insert: '/daily' }])
  await host.say(groupId, '#dev /daily')
  expect(model.of('dev')[1].latest).toContain('The daily steps.')
})

test("a command gives back the request that follows it, or says why it can't run", async () => {
  const { groupId } = await host.team(['lead', 'dev'])
  const run = (text) => host.call('group.command', { groupId, text })
  expect(await run('#dev /plan the login\nand the logout')).toEqual({ rest: '#dev the login\nand the logout' })
  expect(await run('#dev /plan off')).toEqual({ rest: '' })
  expect(await run('/permission read-only #dev')).toEqual({ rest: '' })
  expect(await run('#dev /model tiny then ask #lead')).toEqual({ rest: '#dev then ask #lead' })
  for (const text of ['/model #dev pro，再看看', '/permission #dev 只读，再看看', '#dev /plan off， 再看看'])
    expect(await run(text)).toEqual({ rest: '#dev 再看看' })
  await expect(run('#dev /model v4 go')).rejects.toThrow('Name one model')
  await expect(run('#dev /goal ship it')).rejects.toThrow("/goal can't be used here")
  await expect(run('#dev /nothing')).rejects.toThrow('no command /nothing')
  await expect(run('#all /plan')).rejects.toThrow('exactly one #member')
  expect(model.requests).toEqual([])
})

test('Chinese mentions reach whom they name, and a reply stays in its group', async () => {
  const { groupId, ids } = await host.team(['lead', '小王'])
  await host.say(groupId, '看一下PR#小王')
  expect(model.requests.map(({ who }) => who)).toEqual(['小王'])
  await host.say(groupId, '#所有人')
  expect([model.of('lead').length, model.of('小王').length]).toEqual([1, 2])

  const [{ id: replyTo }] = (await host.call('group.messages', { groupId })).messages
  const other = await host.call('group.create', { memberIds: [ids.lead] })
  await expect(host.call('group.send', { groupId: other.id, text: 'x', replyTo })).rejects.toThrow('another group')
})

test("@ finds the last of 50,000 files, and keeps the folder of a file in a member's own workspace", async () => {
  const workspace = await host.folder()
  for (let folder = 100; folder < 150; folder++) {
    const path = (index) => join(workspace, `d${folder}`, `f${(folder - 100) * 1000 + index}`)
    mkdirSync(join(workspace, `d${folder}`))
    writeFileSync(path(0), '')
    for (let index = 1; index < 1000; index++) linkSync(path(0), path(index))
  }
  const { groupId, ids } = await host.team({ dev: { workspace } }, { workspace: '' })
  const [found] = await offered(groupId, ids.dev, '@', 'f49999')
  expect(found).toMatchObject({ label: 'd149/f49999', insert: `@${join(workspace, 'd149/f49999')}` })
})

test('an owner gets the files of every message that led up to the work', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  const names = ['first.txt', 'second.txt', 'third.txt']
  for (const name of names) {
    await host.call('group.send', { groupId, text: 'For later.', attachments: [await host.upload(name, name)] })
    await host.rest(groupId)
  }
  model.script({ lead: [plan(assign('a', 'dev')), complete()], dev: [result()] })
  await host.call('group.send', { groupId, text: 'Build it.' })
  expect((await model.asked('dev')).latest.match(/\w+\.txt/g)).toEqual(names)
})
