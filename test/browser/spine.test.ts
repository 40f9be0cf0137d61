import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openTab } from '../support/browser.ts'
import { gate } from '../support/model.ts'
import { button, composer, field, pickFromMenu, shown, useBrowser } from '../support/pages.ts'
import { useHost, write } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

// After a restart, 0.2's executable would hot-swap all of its own plugins in open tabs, which its page doesn't survive.
const host = useHost({ patch: IS_DSH_0_2 ? [{ id: 'client-hmr', disabled: true }] : [] })
const { model } = host
const open = useBrowser(host)

test('the main job: two agents, a private chat, a group that writes a file, and a restart', async () => {
  const tab = await open(null)
  await button(tab, 'My Agents').click()
  for (const name of ['Lead', 'Dev']) {
    await button(tab.locator('.co-main'), 'New agent').click()
    await field(tab, 'Name').fill(name)
    await field(tab, 'Role').fill(`You are the ${name}.`)
    await button(tab, 'Save').click()
    await shown(tab.getByRole('region', { name: 'Agents' }), `#${name.toLowerCase()}`)
  }

  model.script({ lead: ['Hello from Lead.'] })
  await button(tab, 'Lead').hover()
  await button(tab, 'New chat with Lead').click()
  await composer(tab).fill('Who are you?')
  await tab.keyboard.press('Enter')
  await shown(tab.locator('[data-conversation-scroll]'), 'Hello from Lead.')
  await host.until('chat.list', {}, ({ chats }) => chats[0].activity === 'idle' && !chats[0].unread)

  await button(tab.locator('.co-sidebar'), 'Add conversation').click()
  for (const name of ['Lead', 'Dev']) await tab.getByRole('checkbox', { name }).check()
  await button(tab, 'Create group').click()
  const rest = gate()
  model.script({
    dev: [
      write('hello.txt', 'hello'),
      {
        text: (async function* () {
          yield 'It is'
          await rest()
          yield ' written.'
        })(),
      },
    ],
  })
  await composer(tab).pressSequentially('#d')
  await tab.getByRole('option', { name: 'Dev' }).waitFor()
  await tab.keyboard.press('ArrowDown')
  await tab.keyboard.press('Tab')
  await composer(tab).pressSequentially('write hello.txt')
  await tab.keyboard.press('Enter')
  await shown(tab.locator('[data-live]'), 'It is')
  rest.open()
  await tab.locator('[data-live]').waitFor({ state: 'detached' })
  expect(await tab.getByText('It is written.').count()).toBe(1)
  const { agents } = await host.call('agent.list', {})
  expect(await readFile(join(agents[1].workspace, 'hello.txt'), 'utf8')).toBe('hello')

  await composer(tab).fill('a draft')
  await host.restart()
  await tab.reload()
  await shown(tab, '#dev write hello.txt')
  expect(await composer(tab).inputValue()).toBe('a draft')
  await button(tab, 'Who are you?').click()
  await shown(tab, 'Hello from Lead.')
  expect(model.requests.map(({ who }) => who)).toEqual(['lead', 'dev', 'dev'])
})

test('IME: the Enter that confirms a composition sends, picks and submits nothing', async () => {
  const { groupId } = await host.team(['lead'], { name: 'Old name' })
  const tab = await open({ name: 'group', groupId })
  const devtools = await tab.context().newCDPSession(tab)
  const enter = (windowsVirtualKeyCode) =>
    devtools.send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'Enter', code: 'Enter', windowsVirtualKeyCode })
  async function compose(text) {
    await devtools.send('Input.imeSetComposition', { text, selectionStart: 1, selectionEnd: 1 })
    await enter(13)
    await devtools.send('Input.insertText', { text })
    await enter(229)
  }

  await composer(tab).focus()
  await compose('你好')
  await composer(tab).pressSequentially(' #')
  await compose('le')
  await tab.getByRole('listbox').waitFor()
  expect(await composer(tab).inputValue()).toBe('你好 #le')

  await pickFromMenu(tab, 'Actions for Old name', 'Rename')
  await field(tab, 'Name').fill('')
  await compose('新')
  await compose('名字')
  await tab.keyboard.press('Enter')
  await tab.getByRole('heading', { name: '新名字' }).waitFor()
  expect(await host.texts(groupId)).toEqual([])
})

test('four tabs all stay live, also after the first closes and DSH restarts, and an idle tab asks for nothing', async () => {
  const { groupId } = await host.team(['lead'])
  const page = { name: 'group', groupId }
  const tabs = [await open(page)]
  while (tabs.length < 4) tabs.push(await openTab(tabs[0].context(), host.entryUrl, page))
  async function expectAllToShow(text) {
    model.script({ lead: [`Echo of ${text}`] })
    await host.say(groupId, text)
    for (const tab of tabs) await shown(tab, `Echo of ${text}`)
  }
  await expectAllToShow('one')
  await tabs.shift().close()
  await expectAllToShow('two')
  await host.restart()
  await expectAllToShow('three')

  const idle = await open(null)
  await idle.clock.install()
  await button(idle, 'My Agents').click()
  await shown(idle, 'tokens')
  const asked = []
  idle.on('request', (request) => request.url().includes('/api/cohort/') && asked.push(request.url()))
  // The first minute lets what was under way finish.
  await expect.poll(async () => (await idle.clock.runFor(60_000), asked.splice(0))).toEqual([])
  await idle.clock.runFor(600_000)
  expect(asked).toEqual([])
})

test("DSH's own list and New Session stay clear of an agent's chats", async () => {
  const { id: agentId } = await host.agent('dev')
  const chat = await host.call('chat.create', { agentId })
  await host.ask(chat.sessionId, 'A private matter')
  const { sessionId } = await host.dsh('session.create', { cwd: await host.folder() })
  model.script({ title: ['An ordinary matter'] })
  await host.ask(sessionId, 'An ordinary matter')

  const tab = await open({ name: 'home' })
  await shown(tab, 'A private matter')
  await button(tab, 'My Agents').click()
  await tab.getByText('Ungrouped').click()
  await shown(tab, 'An ordinary matter')
  expect(await tab.getByText('A private matter').count()).toBe(0)
})
