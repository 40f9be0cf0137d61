import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { call } from '../support/model.ts'
import { button, faultsOf, field, shown, useBrowser } from '../support/pages.ts'
import { useReceiver } from '../support/receiver.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test('a webhook is added and tested on its page, and the link in its message opens what it is about', async () => {
  const receiver = await useReceiver()
  const tab = await open({ name: 'notifiers' })
  await button(tab, 'New notifier').click()
  await field(tab, 'Service').selectOption('slack')
  await field(tab, 'Service').selectOption('webhook')
  expect(await field(tab, 'Service').inputValue()).toBe('webhook')
  await field(tab, 'Address').fill(` ${receiver.url}/hidden `)
  const secret = await field(tab, 'Secret').inputValue()
  expect(await faultsOf(tab)).toEqual([])
  await button(tab, 'Save').click()
  receiver.answers.push([404])
  await button(tab, 'Send a test').click()
  await shown(tab, 'refused the message (404)')
  await button(tab, 'Send a test').click()
  await shown(tab, 'took the test message')

  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command', name: 'Shop' })
  const ops = [
    { op: 'open', goal: 'Pick a database' },
    { op: 'ask', question: 'SQLite or Postgres?' },
  ]
  host.model.script({ lead: [call('cohort_command', { ops })] })
  await host.say(groupId, 'Pick a database')
  const { body, headers } = await receiver.request(3)
  const fromLink = await tab.context().newPage()
  await fromLink.goto(new Webhook(secret).verify(body, headers).data.url)
  await shown(fromLink, 'SQLite or Postgres?')
  for (const kept of ['/hidden', secret]) expect(host.log).not.toContain(kept)
})
