import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commitAll, git } from '../support/git.ts'
import { command } from '../support/model.ts'
import { button, faultsOf, field, pickFromMenu, shown, useBrowser } from '../support/pages.ts'
import { assign, bash, plan, result, useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test('a work is committed from its page, past a refusing hook, and its branches are then discarded', async () => {
  const workspace = commitAll(await host.folder({ 'src/add.js': 'a - b\n', 'old.md': 'one\ntwo\n' }))
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', workspace, worktrees: true })
  host.model.script({
    lead: [
      plan(assign('a', 'dev')),
      command({ op: 'complete', report: 'It adds.', commit: 'Fix add\n\nIt subtracted.' }),
    ],
    dev: [bash('echo "a + b" > src/add.js; mv old.md README.md'), result()],
  })
  const { work } = await host.say(groupId, 'go')
  const hook = join(workspace, '.git/hooks/commit-msg')
  await writeFile(hook, '#!/bin/sh\necho "Name a ticket."; exit 1\n', { mode: 0o755 })
  const tab = await open({ name: 'work', groupId, workId: work.id })
  await shown(tab, 'Ready to review')
  await button(tab, 'Commit…').click()
  const dialog = tab.getByRole('dialog')
  await shown(dialog, 'old.md → README.md')
  expect(await field(dialog, 'Message').inputValue()).toBe('Fix add\n\nIt subtracted.')
  await field(dialog, 'Message').fill('ABC-1 Fix add')
  await field(dialog, 'On a new branch, and switch to it').check()
  await field(dialog, 'Branch').fill('fix/add')
  await button(dialog, 'Commit').click()
  await shown(dialog, 'Name a ticket.')
  await button(dialog, 'Send to the team').waitFor()
  await shown(tab.locator('.co-work-head'), 'Your git hook refused the last try')
  expect(await faultsOf(tab)).toEqual([])

  await rm(hook)
  await button(dialog, 'Commit').click()
  await dialog.waitFor({ state: 'detached' })
  expect(git(workspace, 'log', '-1', '--format=%s, %D')).toBe('ABC-1 Fix add, HEAD -> fix/add')
  await button(tab, 'Commit…').waitFor({ state: 'detached' })
  await pickFromMenu(tab, 'Actions for this work', 'Discard…')
  await button(dialog, 'Discard').click()
  await dialog.waitFor({ state: 'detached' })
  expect(git(workspace, 'for-each-ref')).not.toContain('cohort')
})
