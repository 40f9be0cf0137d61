import { expect, test } from 'vitest'
import { call, gate } from '../support/model.ts'
import { faultsOf, shown, useBrowser } from '../support/pages.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test('an answer beside a tool call stays on the page while the run goes on, and narration is folded', async () => {
  const { groupId } = await host.team(['dev'])
  const last = gate('Noted.')
  const look = (pattern, text) => ({ ...call('glob', { pattern }), text })
  const answer = 'The parser drops the last token, because its loop stops one short of the end. '.repeat(4)
  host.model.script({ dev: [look('a', 'Let me look.'), look('b', 'Now the tests.'), look('c', answer), last] })
  const tab = await open({ name: 'group', groupId })
  await host.call('group.send', { groupId, text: 'Why does it fail?' })
  await host.model.asked('dev', 4)
  await shown(tab, 'dev, along the way')
  last.open()
  await host.rest(groupId)
  await shown(tab.locator('.co-message'), 'Noted.')
  await expect.poll(() => tab.locator('.co-message').getByText(answer).count()).toBe(1)
  const remarks = tab.locator('.co-narration .co-text')
  expect(await remarks.isVisible()).toBe(false)
  await tab.getByText('dev, along the way').click()
  expect(await remarks.innerText()).toBe('Let me look.\n\nNow the tests.')
  expect(await faultsOf(tab)).toEqual([])
})
