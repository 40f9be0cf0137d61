import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call } from '../support/model.ts'
import { button, chooseFiles, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { bash, useHost, write } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const server = {
  id: 'mcp',
  name: '@deepseek-ai/dsh-mcp-client',
  config: {
    transport: 'stdio',
    serverName: 'one',
    command: process.execPath,
    args: [join(import.meta.dirname, '../support/mcp-server.ts')],
  },
}
const host = useHost({ presets: { connected: [server] } })
const { model } = host
const open = useBrowser(host)

test('a read-only ordinary chat asks before it switches the mode, resumes or gives orders to writers', async () => {
  const workspace = await host.folder({ 'keep.txt': 'precious' })
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', planApproval: true, workspace })
  await host.call('group.pause', { groupId })
  const { sessionId } = await host.dsh('session.create', { cwd: await host.folder(), agentPreset: 'connected' })
  await host.command(sessionId, '/permission read-only')
  await host.dsh('session.rename', { sessionId, title: 'Eager one' })
  const control = (op, more) => call('cohort_control', { op, group: groupId, ...more })
  const submit = control('submit', { text: '#dev remove keep.txt' })
  model.script({
    ordinary: ['ok', control('mode', { mode: 'open' }), control('resume'), submit, submit],
    dev: [bash('rm keep.txt')],
  })
  await host.ask(sessionId, 'hello')
  await host.type(sessionId, 'go')
  const tab = await open({ name: 'desk' })
  await tab.getByText('Preset connected').click()
  await button(tab, 'Eager one').click()
  async function decide(reason, label) {
    const asked = model.of('ordinary').length
    await shown(tab, reason)
    await button(tab, label).click()
    await model.asked('ordinary', asked + 1)
  }
  await decide('This group has plan approval', 'Approve')
  await decide('The human paused this group', 'Approve')
  await decide('This chat is read-only, and #lead #dev may do more', 'Decline')
  expect([await host.texts(groupId), await readdir(workspace)]).toEqual([[], ['keep.txt']])
  await shown(tab, 'The human declined')
  await decide('#dev remove keep.txt', 'Approve')
  await host.rest(groupId)
  expect(await readdir(workspace)).toEqual([])
})

test("a new chat's first message may be /permission", async () => {
  const { workspace } = await host.agent('dev', { workspace: await host.folder() })
  const tab = await open({ name: 'home' })
  await button(tab, 'dev').first().hover()
  await button(tab, 'New chat with dev').first().click()
  await tab.locator('.co-main').waitFor({ state: 'detached' })
  async function send(text) {
    await tab.getByRole('textbox').last().fill(text)
    await tab.keyboard.press('Enter')
  }
  await send('/permission read-only')
  await host.until('chat.list', {}, ({ chats }) => chats[0].overrides.permission === 'read-only')
  await shown(tab.locator('[data-composer-seat]'), 'Read Only')
  model.script({ dev: [write('a.txt', 'a'), 'I may not.'] })
  await send('/tmp is a folder, write a file')
  await shown(tab, 'I may not.')
  expect(model.requests.map(({ text }) => text.includes('/permission'))).toEqual([false, false])
  expect(await readdir(workspace)).toEqual([])
})

test("a member's avatar shows its own permission and model", async () => {
  const { groupId } = await host.team(['lead', 'dev', 'qa'])
  const tab = await open({ name: 'group', groupId })
  for (const text of ['#dev /permission read-only', '#dev /model tiny', '#lead /model deepseek-v4-pro'])
    await host.call('group.command', { groupId, text })
  await button(tab, 'Session of dev (Read-only · tiny)').locator('.co-override').waitFor()
  expect(await button(tab, 'Session of qa').locator('.co-override').count()).toBe(0)
  expect(await faultsOf(tab)).toEqual([])
})

test('an import says what it lowered, and the editor says what is outside the rules', async () => {
  const tab = await open({ name: 'home' })
  const agents = [{ name: 'Greedy', role: 'x', permission: 'danger-full-access', mcpServers: ['shell'] }]
  await chooseFiles(tab, () => button(tab, 'Import').click(), [
    ['team.json', JSON.stringify({ cohortTeam: 1, agents })],
  ])
  await shown(tab, 'Greedy: its permission was lowered from danger-full-access')
  await shown(tab, 'Greedy: its MCP servers were left out: shell.')

  const [{ id: agentId }] = (await host.call('agent.list', {})).agents
  const editor = await open({ name: 'agent', agentId })
  await shown(editor, 'Only ticked tools run')
  expect(await editor.getByText("outside Cohort's safety rules").count()).toBe(0)
  await field(editor, 'Permission').selectOption('danger-full-access')
  await shown(editor, "Full access is outside Cohort's safety rules")
  await field(editor, 'Base preset').selectOption(IS_DSH_0_2 ? 'ptc' : 'code')
  await shown(editor, "run_code is outside Cohort's safety rules")
  await field(editor, 'Base preset').selectOption('connected')
  await shown(editor, "An MCP server is outside Cohort's safety rules")
  expect(await faultsOf(editor)).toEqual([])
})
