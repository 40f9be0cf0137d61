import { expect, test } from 'vitest'
import { commitAll } from '../support/git.ts'
import { faultsOf, shown, useBrowser } from '../support/pages.ts'
import { assign, bash, complete, plan, result, useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test('a work names what its worktrees alone hold, and where', async () => {
  const workspace = commitAll(await host.folder({ '.gitignore': 'out/\n' }))
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', workspace, worktrees: true })
  host.model.script({
    lead: [plan(assign('report', 'dev')), complete()],
    dev: [bash('mkdir out; echo 1 > out/report.csv; git init -q site'), result()],
  })
  const { work } = await host.say(groupId, 'go')
  const [{ worktree }] = (await host.call('work.get', { workId: work.id })).assignments
  const tab = await open({ name: 'work', groupId, workId: work.id }, { width: 390 })
  for (const text of ['Ignored by git out/report.csv', 'Nested repository site/', worktree]) await shown(tab, text)
  expect(await faultsOf(tab)).toEqual([])
})
