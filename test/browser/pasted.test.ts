import { expect, test } from 'vitest'
import { button, shown, useBrowser } from '../support/pages.ts'
import { pastedTexts } from '../support/pasted.ts'
import { useHost } from '../support/suite.ts'

const host = useHost()
const open = useBrowser(host)

test('a pasted inventory is sent, and a reply too deep to format is shown as written', async () => {
  const { groupId } = await host.team(['dev'])
  host.model.script({ dev: [`${'>'.repeat(8000)} \`deep\` down`] })
  const tab = await open({ name: 'group', groupId })
  const editor = tab.locator('.co-editor textarea')
  const text = `#dev \`see\`\n${pastedTexts(250_000)['nested lists']}`
  await tab.context().grantPermissions(['clipboard-write'])
  await editor.click()
  await tab.evaluate((pasted) => navigator.clipboard.writeText(pasted), text)
  await editor.press('ControlOrMeta+v')
  await editor.press('Enter')
  await shown(tab, 'so shown as written')
  await shown(tab, '`deep` down')
  expect((await host.texts(groupId))[0].trim() === text.trim()).toBe(true)

  const bubble = tab.locator('.co-bubble')
  expect((await bubble.boundingBox()).height).toBeLessThan(400)
  await tab.getByRole('button', { name: /^Show all \([\d,]+ lines\)$/ }).click()
  expect((await bubble.textContent()).trim() === text.trim()).toBe(true)
  await button(tab, 'Show less').click()
  expect((await bubble.boundingBox()).height).toBeLessThan(400)
})

test('a team file of nearly 4 MiB is imported, and every larger body gets the refusal', async () => {
  const agents = Array.from({ length: 21 }, (_, index) => ({ name: `n${index}`, role: `a${'"'.repeat(98_400)}` }))
  const text = JSON.stringify({ cohortTeam: 1, agents })
  expect(await host.call('team.import', { text })).toMatchObject({ agents: 21 })
  for (const size of [4.1, 5, 9, 20, 4.1, 5, 9, 20]) {
    const large = 'x'.repeat(size * 2 ** 20)
    await expect(host.call('team.import', { text: large })).rejects.toThrow('over the limit of 4 MiB')
    await expect(host.call('message.search', { query: large })).rejects.toThrow('over the limit of 4 MiB')
  }
})

test('over MCP, long messages come in a page that says where it was cut', async () => {
  const { groupId } = await host.team(['qa'])
  await host.call('group.pause', { groupId })
  for (let count = 0; count < 25; count++) await host.call('group.send', { groupId, text: 'long '.repeat(1800) })
  const read = async (more) => {
    const body = JSON.stringify({ action: 'group.messages', input: { groupId, ...more } })
    const answer = await fetch(`${host.url}/api/cohort/mcp`, { method: 'POST', body, headers: { cookie: host.cookie } })
    return (await answer.json()).value
  }
  const page = await read()
  expect(JSON.stringify(page).length).toBeLessThanOrEqual(20_000)
  expect(page.cut).toEqual([expect.stringContaining(`before ${page.messages[0].id}`)])
  const [, readOn] = /readOn "(.*)"/.exec(page.messages.at(-1).text)
  expect(await read({ readOn })).toEqual({ value: 'long '.repeat(1600) })
})
