import { basename } from 'node:path'
import { expect, test } from 'vitest'
import { silence } from '../support/model.ts'
import { button, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { makeProject, NPM_PROJECT } from '../support/projects.ts'
import { useHost } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const host = useHost()
const open = useBrowser(host)

const AGENT_FILE = '---\nname: dba\ndescription: Looks after the schema.\n---\nYou look after the schema.\n'

test('from an empty home to a running goal in a repository takes five clicks, trying the checks included', async () => {
  const files = { ...NPM_PROJECT.files, '.claude/agents/dba.md': AGENT_FILE }
  const workspace = makeProject(await host.folder(), { ...NPM_PROJECT, files })
  host.model.script({ captain: [silence] })
  const tab = await open(null)
  await tab.evaluate(() => addEventListener('mousedown', () => (window.clicks = (window.clicks ?? 0) + 1), true))

  await button(tab, 'My Agents').click()
  await field(tab, 'Folder').click()
  await tab.keyboard.insertText(workspace)
  await shown(tab, 'The team works in worktrees')
  await shown(tab, 'Looks after the schema.')
  const unattended =
    /^Carry on unattended.*After DSH restarts, the team goes on without you\. .* still waits for you\.$/
  expect(await tab.getByRole('checkbox', { name: unattended }).isChecked()).toBe(true)
  await button(tab, 'Try it').click()
  await shown(tab, 'AssertionError')
  expect((await host.call('agent.list', {})).agents).toEqual([])
  expect(await faultsOf(tab)).toEqual([])
  expect(await tab.getByText('No model is set up').count()).toBe(0)
  await field(tab, 'Goal').click()
  await tab.keyboard.insertText('Make add add')
  await button(tab, 'Start').click()

  expect((await host.model.asked('captain', 1)).text).toContain('Make add add')
  await tab.waitForURL(/\/work\//)
  expect(await tab.evaluate(() => window.clicks)).toBe(5)
  const [group] = (await host.call('group.list', {})).groups
  expect(group).toMatchObject({ name: basename(workspace), worktrees: true, unattended: true, checks: ['npm test'] })
  expect(group.memberIds).toHaveLength(5)
})

test('a folder of documents is offered the team for research and writing', async () => {
  const tab = await open({ name: 'start' })
  await field(tab, 'Folder').fill(await host.folder({ '合同/供货.docx': '' }))
  await expect.poll(() => tab.getByRole('radio', { name: 'Research and writing' }).isChecked()).toBe(true)
})

test('New Session leaves a page of Cohort while DSH has no workspace', async () => {
  const tab = await open({ name: 'desk' })
  await tab
    .getByRole('button', { name: /^new session/i })
    .last()
    .click()
  await tab.locator('.co-main').waitFor({ state: 'detached' })
  expect(await tab.locator('[data-slot="conversation.composer.bar"]').count()).toBe(1)
})

test('with no key, it says so before the goal is sent, and the keyboard alone makes a team with no folder', async () => {
  await host.stop()
  await host.configure({ env: { DEEPSEEK_API_KEY: '' } })
  await host.start()
  const tab = await open({ name: 'home' }, { width: 390 })
  await shown(tab, 'No model is set up')
  // DSH 0.1 asks for a key too, above everything.
  if (!IS_DSH_0_2) {
    await button(tab, 'Configure later').click()
    await button(tab, 'Configure later').waitFor({ state: 'detached' })
  }
  await tab.getByRole('radio', { name: 'Code' }).press('ArrowRight')
  await field(tab, 'Goal').press('Enter')
  await shown(tab.getByRole('region', { name: 'Groups' }), 'Research and writing')
  await shown(tab, 'No model is set up')
  expect((await host.call('group.list', {})).groups.filter(({ archived }) => !archived)).toMatchObject([
    { workspace: '', worktrees: false, mode: 'command' },
  ])
})
