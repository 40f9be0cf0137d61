// Cohort among the parts of DSH's own page.
import { expect, test } from 'vitest'
import { button, composer, field, shown, useBrowser } from '../support/pages.ts'
import { bash, useHost } from '../support/suite.ts'
import { IS_DSH_0_2 } from '../support/template.ts'

const host = useHost()
const { model } = host
const open = useBrowser(host)
const heading = (tab, name) => tab.getByRole('heading', { name, exact: true })

async function startChat(tab, name) {
  await button(tab, name).hover()
  await button(tab, `New chat with ${name}`).click()
  await composer(tab).waitFor()
}

test("an agent's model and effort show in its chat, and a pick there leaves DSH's default alone", async () => {
  const { id: agentId } = await host.agent('dev', {
    model: { provider: 'deepseek-official', model: 'deepseek-v4-pro' },
  })
  const tab = await open({ name: 'agent', agentId })
  await field(tab, 'Reasoning effort').selectOption('Max')
  await button(tab, 'Save').click()
  await host.until('agent.list', {}, ({ agents }) => agents[0].reasoningEffort === 'max')
  await startChat(tab, 'dev')
  await composer(tab).fill('hello')
  await tab.keyboard.press('Enter')

  const picker = tab.locator('[data-slot="conversation.input.model"]').getByRole('button').first()
  await expect.poll(() => picker.innerText()).toMatch(/deepseek-v4-pro\s*Max/i)
  await picker.click()
  await tab.getByRole('menuitem', { name: /^Model/ }).click()
  await tab.getByRole('menuitemradio', { name: 'tiny' }).click()
  await expect.poll(() => picker.innerText()).toContain('tiny')
  const { sessionId } = await model.asked('dev')
  await host.until('chat.list', {}, ({ chats }) => chats[0].activity === 'idle')
  await host.ask(sessionId, 'again')
  expect(model.requests.map(({ body }) => body.model)).toEqual(['deepseek-v4-pro', 'tiny'])
  expect((await host.call('catalog.get', {})).defaults.model.model).toBe('deepseek-v4-flash')
})

test('a reload returns to the page, and New Session leaves it and never lands in a blank chat', async () => {
  await host.agent('dev')
  await host.dsh('workspace.create', { path: await host.folder() })
  const tab = await open({ name: 'routines' })
  await tab.reload()
  await heading(tab, 'Routines').waitFor()
  const newSession = () =>
    tab
      .getByRole('button', { name: /^New Session/i })
      .last()
      .click()
  await newSession()
  await heading(tab, 'Routines').waitFor({ state: 'detached' })

  await startChat(tab, 'dev')
  await newSession()
  await composer(tab).waitFor({ state: 'detached' })
  await button(tab, 'New chat').click()
  expect(await tab.locator('.co-first h1').innerText()).toBe('dev')
})

test.runIf(IS_DSH_0_2)(
  "another of DSH's panels (0.1 has none) takes the page, and My Agents takes it back",
  async () => {
    const tab = await open({ name: 'desk' })
    await button(tab, 'Plugins').click()
    await heading(tab, 'Desk').waitFor({ state: 'detached' })
    await button(tab, 'My Agents').click()
    await heading(tab, 'My Agents').waitFor()
    expect(await button(tab, 'My Agents').count()).toBe(1)
  },
)

test("DSH's own approval panel closes when the request is answered in Cohort", async () => {
  await host.agent('dev')
  model.script({
    dev: [bash('true', { sandbox_permissions: 'danger-full-access', justification: 'A need.' }), 'Went on.'],
  })
  const tab = await open({ name: 'home' })
  await startChat(tab, 'dev')
  await composer(tab).fill('go')
  await tab.keyboard.press('Enter')
  await button(tab, 'Allow once').waitFor()

  const [{ prompt }] = (await host.until('inbox.list', {}, ({ needs }) => needs[0]?.prompt)).needs
  await host.call('prompt.answer', { promptId: prompt.id, answer: { allow: true } })
  await shown(tab, 'Went on.')
  await expect.poll(() => button(tab, 'Allow once').count()).toBe(0)
})
