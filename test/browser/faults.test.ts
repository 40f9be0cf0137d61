import { expect, test } from 'vitest'
import { gate } from '../support/model.ts'
import { button, faultsOf, pickFromMenu, posted, shown, useBrowser } from '../support/pages.ts'
import { assign, complete, plan, result, useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)
const { model } = host

test('a failed reply is retried, and a refused one starts afresh without the message', async () => {
  const { groupId } = await host.team(['dev'])
  const retried = gate('Back again.')
  model.script({ dev: [{ error: [401, 'Bad key'] }, { error: [503, 'Overloaded'] }, retried] })
  await host.say(groupId, 'hello')
  const tab = await open({ name: 'group', groupId })
  await shown(tab, 'deepseek-official did not accept the API key (HTTP 401)')
  await button(tab, 'Retry').click()
  await shown(tab, '(HTTP 503: Overloaded). Trying again.')
  retried.open()
  await posted(tab, 'Back again.').waitFor()

  model.otherwise = ({ text }) => (text.includes('taboo') ? { error: [400, 'Content Exists Risk'] } : 'A clean slate.')
  await host.say(groupId, 'A taboo word')
  await shown(tab, 'Content Exists Risk')
  await pickFromMenu(tab, 'Actions for this message', 'Leave out for models')
  await shown(tab, 'Left out for models')
  expect(await faultsOf(tab)).toEqual([])
  await button(tab, 'Start afresh').click()
  await button(tab.getByRole('dialog'), 'Start afresh').click()
  await shown(tab, 'A clean slate.')
})

test("a work's run says what it waits for and when it tries next, and can try now", async () => {
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  model.script({
    lead: [plan(assign('a', 'dev')), complete()],
    dev: [{ error: [429, 'Slow down'], retryAfter: 600 }, { error: [402, 'Insufficient Balance'] }, result()],
  })
  await host.call('group.send', { groupId, text: 'go' })
  const tab = await open({ name: 'group', groupId })
  await shown(tab, /is limiting requests \(HTTP 429: Slow down\)\. Next try at \d/)
  const { work } = await host.call('group.status', { groupId })
  await host.call('work.pause', { workId: work.id })
  await shown(tab, 'Paused until you resume')
  await host.call('work.resume', { workId: work.id })
  await button(tab, 'Progress').click()
  await shown(tab.locator('.co-works'), /is limiting requests .* Next try at \d+:\d\d:\d\d\s[AP]M/)
  await shown(tab.locator('.co-works'), 'Held up')
  await button(tab, 'Works 1').waitFor()
  const home = await open({ name: 'home' })
  await shown(home.getByRole('region', { name: 'Held up' }), /Next try at/)
  await button(home, '1 held up').waitFor()
  await host.call('group.pause', { groupId })
  await shown(home.getByRole('region', { name: 'Held up' }), 'Paused until you resume')
  await host.call('group.resume', { groupId })
  await home.getByRole('region', { name: 'Held up' }).getByRole('button').first().click()
  await shown(home.locator('.co-work-head'), 'Held up')
  await home.close()
  await button(tab, 'Chat').click()
  await button(tab, 'Try now').click()
  const need = tab.getByRole('group', { name: /out of credit/ })
  await need.waitFor()
  expect(await faultsOf(tab)).toEqual([])
  await button(need, 'Try now').click()
  await shown(tab, 'All done.')
})

test("a private chat names its provider's fault, and retries", async () => {
  const { groupId, ids } = await host.team(['dev'])
  const { sessionId } = await host.call('chat.create', { agentId: ids.dev })
  model.script({ dev: [{ error: [402, 'Insufficient Balance'] }, 'Paid up.'] })
  await host.ask(sessionId, 'hello')
  const tab = await open({ name: 'group', groupId })
  await tab.getByText('hello', { exact: true }).click()
  const notice = tab.getByRole('status').filter({ hasText: 'is out of credit (HTTP 402' })
  await button(notice, 'Retry').click()
  await shown(tab, 'Paid up.')
  await expect.poll(() => notice.count()).toBe(0)
})
