import { expect, test } from 'vitest'
import { commitAll } from '../support/git.ts'
import { command, silence } from '../support/model.ts'
import { button, faultsOf, field, pickFromMenu, shown, useBrowser } from '../support/pages.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test('goals are pasted, edited, moved, removed, paused and stopped, under settings from the form', async () => {
  const workspace = commitAll(await host.folder({ 'README.md': 'A project.\n' }))
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', workspace, worktrees: true })
  host.model.script({ lead: [command({ op: 'ask', question: 'Which database?' })] })
  host.model.otherwise = silence
  const tab = await open({ name: 'group', groupId, panel: 'settings' })
  await field(tab, 'Works at once').fill('2')
  await field(tab, 'Tokens for each work').fill('5000000')
  await tab.getByLabel('Unattended').check()
  await button(tab, 'Save').click()

  await button(tab, 'Add goals').click()
  await field(tab, 'Goal 1').fill(
    '# Tonight\n- [x] Done already\n1. Store the orders\n2. Add a search\n\n- Export to CSV\n- Fix the footer\n- Tidy up\n- Write a guide',
  )
  await shown(tab, 'Leaves out: Done already')
  await button(tab, 'Split into 6 goals').click()
  expect(await faultsOf(tab)).toEqual([])
  await button(tab, 'Add 6 goals').click()
  await shown(tab, '3 open · 3 queued')
  await shown(tab, 'Which database?')
  const { groups } = await host.call('group.list', {})
  expect(groups[0]).toMatchObject({ parallelWorks: 2, workBudget: 5_000_000, unattended: true })

  await button(tab, 'Progress').click()
  const goals = () => tab.getByRole('region', { name: 'Open and queued' }).locator('.co-link').allInnerTexts()
  await pickFromMenu(tab, 'Actions for work 6', 'Move to the front')
  await pickFromMenu(tab, 'Actions for work 5', 'Remove')
  await button(tab.getByRole('dialog'), 'Remove').click()
  await pickFromMenu(tab, 'Actions for work 4', 'Edit the goal')
  await field(tab, 'Goal').fill('Fix the header')
  await field(tab, 'Comes after').selectOption({ label: 'Work 1 · Store the orders' })
  await button(tab, 'Save').click()
  await shown(tab, 'It starts once work 1 is completed.')
  await pickFromMenu(tab, 'Actions for work 6', 'Pause')
  await shown(tab, 'Paused')
  await pickFromMenu(tab, 'Actions for work 2', 'Stop')
  await button(tab.getByRole('dialog'), 'Stop').click()
  await expect.poll(goals).toEqual(['Store the orders', 'Export to CSV', 'Write a guide', 'Fix the header'])
  await shown(tab.getByRole('region', { name: 'History' }), 'Stopped')
  expect(await faultsOf(tab)).toEqual([])
})
