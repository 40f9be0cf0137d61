import { expect, test } from 'vitest'
import { command, gate } from '../support/model.ts'
import { button, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { assign, plan, result, useHost, write } from '../support/suite.ts'

const host = useHost({ config: { maxWorkRecoveries: 0 } })
const open = useBrowser(host)
const { model } = host

test('a check with a typo is corrected in the form, and an undone result takes its successor with it', async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  const steps = [assign('api', 'dev', { check: 'tets -f api.txt' }), assign('ui', 'dev', { after: ['api'] })]
  model.script({
    lead: [
      plan(...steps, assign('logo', 'dev'), { op: 'drop', key: 'logo' }),
      command({ op: 'ask', question: 'More?' }),
    ],
    dev: [write('api.txt', 'api'), result(), result()],
  })
  const { dispatches, work } = await host.say(groupId, 'go')
  const tab = await open({ name: 'work', groupId, workId: work.id, tab: 'activity' })
  await shown(tab.getByRole('listitem').filter({ hasText: 'Check · api' }), 'Check failed')
  await button(tab, 'Overview').click()
  await button(tab, 'Edit').first().click()
  await field(tab, 'Check').fill('test -f api.txt')
  await button(tab, 'Save').click()
  await model.asked('lead', 2)
  await shown(tab, 'Check passed')

  await host.rest(groupId)
  await host.call('dispatch.undo', { dispatchId: dispatches[1].id })
  await expect
    .poll(() => tab.locator('.co-node .co-tag').allInnerTexts())
    .toEqual(['Undone', 'To be redone', 'Dropped'])
  await shown(tab, 'You undid "api"')
  expect(await faultsOf(tab)).toEqual([])
})

test('a private chat says that it waits for its agent', async () => {
  const { groupId, ids } = await host.team(['dev'])
  const { sessionId } = await host.call('chat.create', { agentId: ids.dev })
  await host.ask(sessionId, 'hello')
  const busy = gate()
  model.script({ dev: [busy, 'At last.'] })
  await host.call('group.send', { groupId, text: 'go' })
  await model.asked('dev', 2)
  await host.type(sessionId, 'Are you there?')
  const tab = await open({ name: 'group', groupId })
  await tab.getByText('hello', { exact: true }).click()
  await shown(tab, 'Queued: dev is busy with another turn')
  busy.open()
  await shown(tab, 'At last.')
  await expect.poll(() => tab.getByText('Queued: dev is busy').count()).toBe(0)
})
