import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { commitAll } from '../support/git.ts'
import { button, faultsOf, shown, useBrowser } from '../support/pages.ts'
import { bash, useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test("a private chat's run is undone from the chat, with deletions listed apart", async () => {
  const workspace = await host.folder({ 'a.md': 'a', 'b.md': 'b' })
  const { sessionId } = await host.call('chat.create', { agentId: (await host.agent('dev', { workspace })).id })
  host.model.script({ dev: [bash('rm *.md; touch stray.txt')] })
  await host.ask(sessionId, 'Tidy up')
  const tab = await open({ name: 'home' })
  await tab.locator('.co-sidebar').getByText('Tidy up').click()
  await tab.getByText('the latest run changed 3 files').click()
  await button(tab, 'Undo this run').click()
  await shown(tab, 'These are deleted:')
  expect(await tab.getByRole('dialog').locator('pre').allInnerTexts()).toEqual(['a.md\nb.md', 'stray.txt'])
  expect(await faultsOf(tab)).toEqual([])
  await button(tab, 'Undo').click()
  await button(tab, 'Redo').waitFor()
  expect(readdirSync(workspace)).toEqual(['a.md', 'b.md'])
})

test("a group's run that the dispatch log no longer shows is undone from Artifacts", async () => {
  const { groupId, workspace } = await host.team(['dev'])
  host.model.script({ dev: [bash('touch made.txt')] })
  for (let turn = 0; turn < 6; turn++) await host.say(groupId, `message ${turn}`)
  const tab = await open({ name: 'group', groupId })
  await button(tab, 'Progress').click()
  await tab.getByText('Artifacts 1').click()
  await tab.getByText('Changes and undo').click()
  await button(tab, 'Undo this run').click()
  await button(tab, 'Undo').click()
  await button(tab, 'Redo').waitFor()
  expect(readdirSync(workspace)).toEqual([])
})

test("the preview tells what can't be put back from what is left alone", async () => {
  const workspace = commitAll(
    await host.folder({ '.gitignore': 'node_modules\n', 'node_modules/x.js': '', 'a.md': 'a' }),
  )
  const { sessionId } = await host.call('chat.create', { agentId: (await host.agent('dev', { workspace })).id })
  host.model.script({ dev: [bash('rm -rf node_modules a.md .git; git init -q')] })
  await host.ask(sessionId, 'Start anew')
  const tab = await open({ name: 'home' })
  await tab.locator('.co-sidebar').getByText('Start anew').click()
  await tab.getByText('the latest run changed').click()
  await button(tab, 'Undo this run').click()
  await shown(tab, 'The run replaced the repository')
  const text = await tab.getByRole('dialog').innerText()
  expect(text).toMatch(/can't be put back:\s+node_modules\//)
  expect(text).not.toContain('left alone')
})
