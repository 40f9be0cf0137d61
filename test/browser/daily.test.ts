// Nothing that was typed or set is lost, and the small things that are done all day.
import { expect, test } from 'vitest'
import { PNG } from '../support/documents.ts'
import { call, command, gate, silence } from '../support/model.ts'
import { button, chooseFiles, field, pickFromMenu, shown, useBrowser } from '../support/pages.ts'
import { assign, useHost } from '../support/suite.ts'

const host = useHost()
const { model } = host
const open = useBrowser(host)
const rows = (tab, section = 0) =>
  tab.locator('.co-sidebar section').nth(section).locator('.co-row-main').allInnerTexts()
const row = (tab, name) => tab.locator('.co-row-main', { hasText: name })
const bar = (tab) => tab.locator('[data-slot="conversation.composer.bar"]')
const input = (tab) => bar(tab).locator('textarea, [contenteditable]')
const typed = (tab) => input(tab).evaluate((box) => box.value ?? box.innerText.trim())
const page = (tab) => tab.locator('.co-main')
/** DSH notes in the browser's storage which session it shows. */
const untilShown = (tab, sessionId) => tab.waitForFunction((id) => JSON.stringify(localStorage).includes(id), sessionId)

async function chatWith(agentId, first) {
  const chat = await host.call('chat.create', { agentId })
  await host.ask(chat.sessionId, first)
  return chat
}

test('an edit of an agent loses neither what is queued in its running chat nor the draft, and its chats outlive it', async () => {
  const { id: agentId } = await host.agent('dev')
  const slow = gate('The slow answer.')
  model.script({ dev: ['Hello.', slow, 'Second answer.', 'Third answer.'] })
  const { sessionId } = await chatWith(agentId, 'Opening')
  const tab = await open({ name: 'home' })
  await row(tab, 'Opening').click()
  // The page follows a chat once it knows whose it is.
  await row(tab, 'dev').and(tab.locator('[aria-current=true]')).waitFor()
  await host.type(sessionId, 'Be slow')
  await model.asked('dev', 2)
  await host.call('agent.update', { agentId, role: 'A new role.' })
  for (const text of ['Second', 'Third']) await host.type(sessionId, text)
  await input(tab).fill('Half a thought')
  await input(tab).evaluate(
    (box, bytes) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File([new Uint8Array(bytes)], 'shot.png', { type: 'image/png' }))
      box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
    },
    [...PNG],
  )
  await bar(tab).locator('img').waitFor()
  slow.open()
  await shown(tab, 'Third answer.')
  expect(model.requests.slice(1).map(({ system }) => system.includes('A new role.'))).toEqual([false, true, true])
  expect(model.requests[3].text.match(/The slow answer|^Second$|^Third$/gm)).toEqual([
    'The slow answer',
    'Second',
    'Third',
  ])
  await expect.poll(() => typed(tab)).toBe('Half a thought')
  await bar(tab).locator('img').hover()
  await bar(tab)
    .getByRole('button', { name: /remove/i })
    .click()
  expect(await tab.getByText('This turn failed').count()).toBe(0)

  await row(tab, 'dev').click()
  await field(tab, 'Role').fill('A third role.')
  await button(tab, 'Save').click()
  await shown(tab, 'Saved.')
  // The row has folded its chats.
  expect(await rows(tab)).toEqual(['dev'])
  await row(tab, 'dev').click()
  await row(tab, 'Opening').click()
  const [moved] = (await host.until('chat.list', {}, ({ chats }) => !chats[0].outdated)).chats
  await untilShown(tab, moved.sessionId)
  await expect.poll(() => typed(tab)).toBe('Half a thought')
  await input(tab).press('Enter')
  expect(await model.asked('dev', 5)).toMatchObject({
    system: expect.stringContaining('A third role.'),
    latest: expect.stringContaining('Half a thought'),
  })

  const { id: groupId } = await host.call('group.create', { memberIds: [(await host.agent('qa')).id], name: 'Kept' })
  await button(tab, 'Home').click()
  await host.call('agent.delete', { agentId })
  await pickFromMenu(tab, 'View options: Agents', 'Only archived')
  await expect.poll(() => rows(tab)).toEqual(['dev (deleted)', 'Opening', 'qa'])
  expect(await rows(tab, 1)).toEqual(['Kept'])
  await row(tab, 'Opening').click()
  await shown(tab, 'Third answer.')
  await shown(tab, 'dev was deleted.')
  await pickFromMenu(tab, 'Actions for Opening', 'Delete')
  await button(tab.getByRole('dialog'), 'Delete').click()
  await expect.poll(() => rows(tab)).toEqual(['qa'])
  await host.call('preferences.update', { archived: 'hide' })
  await host.call('group.archive', { groupId, archived: true })
})

test('forms keep what was typed, a double click makes one, and a new group is set up in one form', async () => {
  const lead = await host.agent('lead')
  const tab = await open({ name: 'home' })
  await button(tab.locator('.co-sidebar'), 'New agent').click()
  await field(tab, 'Name').fill('dev')
  await field(tab, 'Role').fill('Builds.')
  await button(tab, 'Home').click()
  await tab.reload()
  await button(page(tab), 'New agent').click()
  await shown(tab, 'Unsaved changes')
  const save = await button(tab, 'Save').boundingBox()
  expect(save.y + save.height).toBeLessThanOrEqual(tab.viewportSize().height)
  await button(tab, 'Save').dblclick()
  await expect.poll(() => rows(tab)).toEqual(['lead', 'dev'])

  await row(tab, 'lead').hover()
  await button(tab, 'New chat with lead').dblclick({ delay: 120 })
  await input(tab).waitFor()
  expect((await host.call('chat.list', {})).chats).toHaveLength(1)
  await row(tab, 'New chat').hover()
  await button(tab, 'Pin New chat').click()
  await button(tab, 'Unpin New chat').waitFor()
  await button(tab, 'Archive New chat').click()
  await expect.poll(() => rows(tab)).toEqual(['lead', 'dev'])

  await button(tab, 'Add conversation').click()
  await tab.getByRole('dialog').waitFor()
  await tab.keyboard.press('Escape')
  await tab.getByRole('dialog').waitFor({ state: 'detached' })
  await button(tab, 'Add conversation').dblclick({ delay: 60 })
  for (const name of ['dev', 'lead']) await tab.getByRole('checkbox', { name }).first().check()
  const workspace = await host.folder()
  await field(tab, 'Group name (optional)').fill('Old name')
  await tab.keyboard.press('Escape')
  await shown(tab, 'Not saved. Cancel discards it.')
  await tab.mouse.click(5, 5)
  expect(await field(tab, 'Group name (optional)').inputValue()).toBe('Old name')
  await field(tab, 'Lead').selectOption('lead')
  await button(tab, 'Browse').click()
  await button(tab.getByRole('dialog').last(), 'Open').waitFor()
  await tab.keyboard.press('Escape')
  await expect.poll(() => tab.getByRole('dialog').count()).toBe(1)
  await button(tab, 'Browse').click()
  await button(tab.getByRole('dialog').last(), 'Open').click()
  await expect.poll(() => field(tab, 'Workspace').inputValue()).not.toBe('')
  await field(tab, 'Workspace').fill(workspace)
  await field(tab, 'Automatic replies per discussion').fill('7')
  await field(tab, 'Members may hand off to each other').check()
  await button(tab, 'Create group').click()
  await button(page(tab), 'Settings').click()
  const [group] = (await host.call('group.list', {})).groups.filter(({ archived }) => !archived)
  expect(group).toMatchObject({ leadId: lead.id, workspace, replyAllowance: 7, handoffs: true })

  await host.say(group.id, 'hello')
  await host.ask((await host.call('group.conversation', { groupId: group.id })).sessionId, 'How is it going?')
  await field(tab, 'Name').fill('Wrong name')
  await button(tab, 'Chat').click()
  await button(tab, 'Discard and leave').click()
  await button(page(tab), 'Settings').click()
  expect(await field(tab, 'Name').inputValue()).toBe('Old name')
  await field(tab, 'Name').fill('New name')
  await button(tab, 'Home').click()
  await button(tab.getByRole('dialog'), 'Cancel').click()
  await button(tab, 'Save').click()
  await tab.getByText('Unsaved changes').waitFor({ state: 'detached' })
  await row(tab, 'Control: New name').click()
  await shown(tab, 'Control chat of New name')
  await shown(tab.locator('[data-slot="conversation.session.header"]'), 'New name')
  expect(await bar(tab).innerText()).not.toMatch(/Workspace Write/i)
  const desk = (await host.call('desk.get', { days: null })).rows.find(({ id }) => id === lead.id)
  expect(desk.sessions.map(({ title }) => title).toSorted()).toEqual(['New name', 'hello · New name'])
})

test("a group's page keeps a half-given answer, its tab and its search, and shows who still runs and what it cost", async () => {
  const { groupId } = await host.team(['lead'], { tokenBudget: 700 })
  for (const text of ['A zebra', '2', '3', '4', '5']) await host.say(groupId, text)
  const question = { id: 'colour', question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }
  model.script({
    lead: [call('cohort_message', { text: 'So far so good.' }), call('ask_user_question', { questions: [question] })],
  })
  await host.call('group.send', { groupId, text: 'Ask me' })
  const tab = await open({ name: 'group', groupId })
  await shown(tab, 'Replied, still running')
  await field(tab, 'Or reply in your own words').fill('Green, but')

  await button(tab, 'Search messages').click()
  await tab.keyboard.type('zebr')
  await tab.locator('.co-card', { hasText: 'A zebra' }).click()
  await pickFromMenu(tab, 'Actions for this message', 'Collect as an artifact')
  await button(tab, 'Search messages').click()
  expect(await tab.getByRole('searchbox').inputValue()).toBe('zebr')
  await button(tab, 'Progress').click()
  await button(tab, 'Artifacts 1').click()
  await tab.locator('.co-card summary').click()
  await button(tab, 'Source message').click()
  await button(tab, 'Progress').click()
  expect(await button(tab, 'Artifacts 1').getAttribute('aria-pressed')).toBe('true')

  await button(tab, 'Chat').click()
  await tab.reload()
  expect(await field(tab, 'Or reply in your own words').inputValue()).toBe('Green, but')
  await tab.getByText('Dispatch log').click()
  await expect.poll(() => tab.locator('.co-log-body ul').count()).toBe(6)
  await shown(tab, 'Over the budget by 70 tokens (10%): 770 used of 700.')
  await button(tab, 'Edit the budget').click()
  await shown(tab, '770 of a budget of 700 tokens')
  await shown(tab, '700 input, 70 output')
  await tab.locator('input[aria-label="Token budget"]:focus').fill('5000')
  await tab.keyboard.press('Enter')
  await shown(tab, '770 of a budget of 5,000 tokens')
  await button(tab, 'Chat').click()
  await button(page(tab).getByRole('group', { name: 'A question for you' }), 'Reply').click()
  expect((await model.asked('lead', 8)).latest).toContain('Green, but')
})

test("in Chinese: the chat shows a work's brief, a long delegation can be declined, and an import names what is missing", async () => {
  const { groupId, ids } = await host.team({ lead: {}, dev: {}, boss: { delegation: true } }, { mode: 'command' })
  model.script({
    lead: [
      command({ op: 'open', goal: '写报告' }, assign('draft', 'dev'), {
        op: 'brief',
        progress: '已分工',
        next: '审稿',
      }),
    ],
    dev: [silence],
    boss: ['好。', call('delegate_agent', { preset: 'standard', task: '很长的任务\n'.repeat(80) })],
  })
  await host.call('group.send', { groupId, text: '写报告' })
  const tab = await open({ name: 'group', groupId }, { locale: 'zh-CN', width: 1440, height: 900 })
  await tab.locator('.co-dock summary', { hasText: '已分工' }).click()
  await shown(tab.locator('.co-dock'), '审稿')

  const { sessionId } = await chatWith(ids.boss, '你好')
  await row(tab, '你好').click()
  await host.type(sessionId, '委派')
  await shown(tab, '是否把此任务委派给 standard？')
  expect(await tab.locator('.co-consent').innerText()).not.toMatch(/Delegate|folder |Approve|Decline|workspace-write/)
  const { x, y, width, height } = await button(tab, '拒绝').boundingBox()
  const foot = [x + width / 2, y + height - 2]
  expect(await tab.evaluate((point) => document.elementFromPoint(...point)?.textContent, foot)).toBe('拒绝')
  await button(tab, '拒绝').click()
  expect((await model.asked('boss', 3)).latest).toContain('The human declined')

  const agents = [
    { name: '远方', role: '写作', model: { provider: 'elsewhere', model: 'big' } },
    { name: '自定', role: '写作', preset: 'gone', permission: 'custom' },
  ]
  await button(tab, '主页').click()
  await chooseFiles(tab, () => button(tab, '导入').click(), [['team.json', JSON.stringify({ cohortTeam: 1, agents })]])
  await shown(tab, '远方：此 DSH 没有模型 elsewhere/big')
  await shown(tab, '自定：此 DSH 没有预设“gone”')
  await shown(tab, '自定：权限已改为 read-only')
  await row(tab, '远方').click()
  await shown(tab, /^此 DSH 没有模型 elsewhere\/big/)
})

test('Escape that ends an input method leaves a dialog open', async () => {
  const tab = await open({ name: 'notifiers' })
  await button(tab, 'New notifier').click()
  await tab.getByRole('dialog').getByLabel('Name').dispatchEvent('keydown', { key: 'Escape', isComposing: true })
  expect(await tab.getByRole('dialog').count()).toBe(1)
})

test("a control chat's draft outlasts an edit of the lead, when the chat is opened from its group", async () => {
  const { groupId, ids } = await host.team(['boss'])
  const { id, sessionId } = await host.call('group.conversation', { groupId })
  await host.ask(sessionId, 'hello')
  const tab = await open({ name: 'group', groupId })
  await pickFromMenu(tab, 'More', 'Control chat')
  await input(tab).fill('Half an order')
  await button(tab, 'Open the group').click()
  await page(tab).waitFor()
  await host.call('agent.update', { agentId: ids.boss, role: 'A new role.' })
  await pickFromMenu(tab, 'More', 'Control chat')
  const moved = (chat) => chat.id === id && chat.sessionId !== sessionId
  const { chats } = await host.until('chat.list', {}, (listed) => listed.chats.some(moved))
  await untilShown(tab, chats.find(moved).sessionId)
  await expect.poll(() => typed(tab)).toBe('Half an order')
})
