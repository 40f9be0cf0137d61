import { expect, test } from 'vitest'
import { fragmentOf } from '../../src/contract/address.ts'
import { openShop } from '../../scripts/demo/night.ts'
import { call } from '../support/model.ts'
import { faultsOf, useBrowser } from '../support/pages.ts'
import { bash, useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test.for([
  ['in English, light and wide', { width: 1280 }],
  ['in Chinese, dark and at 390 px', { width: 390, locale: 'zh-CN', colorScheme: 'dark' }],
])('every page has no serious finding and fits, %s', { timeout: 240_000 }, async ([, look]) => {
  const { groupId: workGroupId, scenes } = await openShop(host, 'en')
  const { id: workId } = await host.call('work.create', { groupId: workGroupId, goal: scenes.rounding.goal })
  await host.until('work.get', { workId }, ({ state }) => state === 'completed')
  await host.rest(workGroupId)
  const { agents } = await host.call('agent.list', {})
  const { id: groupId } = await host.call('group.create', {
    memberIds: agents.map(({ id }) => id),
    tokenBudget: 100,
    stopAtBudget: false,
  })
  host.model.script({
    builder: [
      call('cohort_memory', { op: 'propose', text: 'A fact.' }),
      bash('make', { sandbox_permissions: 'danger-full-access', justification: 'Needed.' }),
    ],
    reviewer: [{ error: [400, 'Broken'] }],
  })
  await host.call('group.send', {
    groupId,
    text: `#builder #reviewer ${'unbroken'.repeat(30)}`,
    attachments: [await host.upload(`${'long'.repeat(30)}.txt`, 'x')],
  })
  await host.until('group.status', { groupId }, ({ needs }) => needs.length > 0)
  const { id: libraryId } = await host.call('library.create', { name: 'Handbook' })
  await host.call('library.import', { libraryId, files: [await host.upload('bad.pdf', 'x')] })
  await host.call('routine.create', {
    name: 'Yearly',
    target: { kind: 'group', id: groupId },
    text: 'Report',
    cron: '0 9 29 2 *',
    timeZone: 'UTC',
  })

  const work = { name: 'work', groupId: workGroupId, workId }
  const pages = [
    [{ name: 'home' }, '.co-code'],
    [{ name: 'agent', agentId: agents[0].id }, '.co-checks input'],
    [{ name: 'desk' }, 'summary'],
    [{ name: 'memory' }, 'article'],
    [{ name: 'libraries' }, '.co-list li'],
    [{ name: 'routines' }, '.co-card', '.co-heading button'],
    [{ name: 'group', groupId }, '.co-code'],
    [{ name: 'group', groupId, panel: 'settings' }, 'form'],
    [{ name: 'group', groupId: workGroupId, panel: 'usage' }, '.co-chart'],
    [{ name: 'group', groupId: workGroupId, panel: 'progress' }, '.co-works', '.co-page .co-tabs button:nth-child(3)'],
    [work, 'details.co-card'],
    [{ ...work, tab: 'changes' }, '.diff-code'],
    [{ ...work, tab: 'activity' }, '.co-message'],
  ]
  const faults = []
  const tab = await open(null, look)
  for (const [page, ready, next] of pages) {
    await tab.evaluate((fragment) => history.replaceState(null, '', fragment), fragmentOf(page))
    await tab.reload()
    await tab.locator(`.co-main ${ready}`).first().waitFor()
    for (const step of [null, ...(next ? [next] : [])]) {
      if (step) await tab.locator(step).first().press('Enter')
      for (const summary of await tab.locator('.co-main details:not([open]) > summary').elementHandles())
        await summary.press('Enter')
      faults.push(...(await faultsOf(tab)).map((fault) => `${page.panel ?? page.name}: ${fault}`))
    }
  }
  expect(faults).toEqual([])
})
