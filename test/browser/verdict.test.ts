import { expect, test } from 'vitest'
import { faultsOf, shown, useBrowser } from '../support/pages.ts'
import { makeProject, NPM_PROJECT } from '../support/projects.ts'
import { assign, bash, complete, plan, result, useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

async function workThat(steps, checks) {
  const workspace = makeProject(await host.folder(), NPM_PROJECT)
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', workspace, checks })
  host.model.script({ lead: [plan(assign('sum', 'dev')), complete()], dev: [bash(steps), result()] })
  await host.say(groupId, 'go')
  return groupId
}

test('a bent test is shown first, with the output of the test as it was', async () => {
  const groupId = await workThat(': > test/add.test.js', ['node node_modules/.bin/runner'])
  const tab = await open({ name: 'group', groupId }, { width: 390 })
  await tab.getByRole('button', { name: 'Tests changed' }).click()
  const card = tab.getByRole('region', { name: 'Verdict' })
  await card.waitFor()
  expect(await card.innerText()).toMatch(/test\/add\.test\.js\s+Changed[^]*as they were\s+Failed[^]*-1 !== 5/)
  expect(await faultsOf(tab)).toEqual([])

  await host.call('group.update', { groupId, checks: ['true'] })
  await card.getByRole('button', { name: 'Use the current ones' }).click()
  await card.getByText('No test shows this change.').waitFor()
})

test('a failure among many tests that pass is what the output opens at', async () => {
  const check = 'seq 3000; test -s test/add.test.js && echo "not ok 1 adds"; seq 3000; test ! -s test/add.test.js'
  const tab = await open({ name: 'group', groupId: await workThat(': > test/add.test.js', [check]) })
  await shown(tab, 'With the tests as they were:')
  await tab.getByRole('button', { name: 'Tests changed' }).click()
  const failure = tab
    .getByRole('region', { name: 'Verdict' })
    .getByText(/^not ok 1 adds/)
    .first()
  // Both at one moment, since the cards above may still be loading.
  const [line, box] = await failure.evaluate((span) =>
    [span, span.parentElement].map((each) => each.getBoundingClientRect().toJSON()),
  )
  expect(line.y - box.y).toBeGreaterThan(0)
  expect(line.y - box.y).toBeLessThan(box.height / 2)
})

test('that the old code fails reads as evidence for a verified result', async () => {
  const tab = await open({ name: 'group', groupId: await workThat('touch made', ['test -f made']) })
  await tab.getByRole('button', { name: 'Verified' }).first().click()
  const card = tab.getByRole('region', { name: 'Verdict' })
  expect(await card.innerText()).toMatch(/The old code.*\s+Fails without the change/)
})

test('a work with no check completes without green', async () => {
  const tab = await open({ name: 'group', groupId: await workThat('true', []) })
  await shown(tab, 'The project has no check.')
  const tags = tab.locator('.co-dock-notes .co-tag')
  expect([await tags.innerText(), await tags.getAttribute('data-tone')]).toEqual(['Unverified', 'plain'])
})
