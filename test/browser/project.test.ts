import { expect, test } from 'vitest'
import { button, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { makeProject, NPM_PROJECT } from '../support/projects.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test("choosing a workspace proposes the project's settings, which can be tried, edited and saved", async () => {
  const workspace = makeProject(await host.folder(), NPM_PROJECT)
  for (const handle of ['lead', 'dev']) await host.agent(handle)
  const tab = await open({ name: 'home' })
  await button(tab.locator('.co-sidebar'), 'Add conversation').click()
  for (const name of ['lead', 'dev']) await tab.getByRole('checkbox', { name }).first().check()
  await field(tab, 'Mode').selectOption('command')
  await field(tab, 'Workspace').fill(workspace)
  await expect.poll(() => field(tab, 'Checks').inputValue(), { timeout: 20_000 }).toBe('npm test')
  await field(tab, 'Checks').fill('npm test\n\nseq 5000\n')
  await button(tab, 'Try it').click()
  await shown(tab, 'AssertionError')
  await tab.locator('summary', { hasText: 'seq 5000' }).click()
  expect(await tab.getByText(/\b2500\b/).count()).toBe(0)
  await button(tab, 'Read all of the output').click()
  await shown(tab, /\b2500\b/)
  expect(await faultsOf(tab)).toEqual([])

  await field(tab, 'Workspace').fill(await host.folder())
  await shown(tab, 'Worktrees need a git repository')
  expect(await field(tab, 'Checks').inputValue()).toBe('npm test\n\nseq 5000\n')
  await expect.poll(() => tab.getByRole('checkbox', { name: 'worktrees' }).isChecked()).toBe(false)
  await field(tab, 'Workspace').fill(workspace)
  await expect.poll(() => tab.getByRole('checkbox', { name: 'worktrees' }).isChecked(), { timeout: 20_000 }).toBe(true)
  await button(tab, 'Create group').click()
  await button(tab.locator('.co-main'), 'Settings').click()
  const saved = async () => (await host.call('group.list', {})).groups[0]
  expect(await saved()).toMatchObject({ checks: ['npm test', 'seq 5000'], setup: 'npm install', worktrees: true })

  await button(tab, 'Use the proposed settings').click()
  await tab.getByText('Carried and protected files').click()
  await field(tab, 'Carried files').fill('node_modules')
  await button(tab, 'Save').click()
  await expect.poll(saved).toMatchObject({ checks: ['npm test'], carry: ['node_modules'] })
})
