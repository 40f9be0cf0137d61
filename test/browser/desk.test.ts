import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, silence } from '../support/model.ts'
import { button, shown, useBrowser } from '../support/pages.ts'
import { useHost } from '../support/suite.ts'

const host = useHost({ presets: { alpha: [], beta: [] } })
const { model } = host
const open = useBrowser(host)

async function sessionOn(agentPreset, title) {
  const { sessionId } = await host.dsh('session.create', { cwd: await host.folder(), agentPreset })
  await host.dsh('session.rename', { sessionId, title })
  return sessionId
}

test('the desk counts running, waiting, failed, idle and old sessions, and opens a delegated child with its lineage', async () => {
  // DSH dates a session by its own clock, and lists a cold one from a summary that it saves after each turn.
  await host.stop()
  const clock = 'const { now } = Date; Date.now = () => now() - 10 * 86_400_000; export function apply() {}'
  await host.configure({ plugins: { clock } })
  await host.start()
  await host.ask(await sessionOn('alpha', 'Old one'), 'hello')
  await expect.poll(() => spawnSync('grep', ['-rq', 'Old one', join(host.home, 'storages')]).status).toBe(0)
  await host.stop()
  await host.configure({})
  await host.start()

  const [dev] = [await host.agent('dev'), await host.agent('qa')]
  model.script({
    ordinary: [
      'ok',
      { error: [400, 'Broken'] },
      call('delegate_agent', { preset: 'beta', task: 'The delegated task' }),
    ],
    dev: [silence],
    delegate: ['The child answers.'],
  })
  await host.ask(await sessionOn('alpha', 'Idle one'), 'hello')
  await host.ask(await sessionOn('alpha', 'Failed one'), 'hello')
  await host.type(await sessionOn('alpha', 'Waiting one'), 'delegate')
  await host.type((await host.call('chat.create', { agentId: dev.id })).sessionId, 'Running one')

  const tab = await open({ name: 'desk' })
  const lines = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim())
  await expect
    .poll(() => lines(tab.locator('summary')))
    .toEqual([
      'dev 1 running 0 waiting 1 session',
      'qa 0 running 0 waiting No sessions',
      'Preset Preset alpha 0 running 1 waiting 1 error 3 sessions',
      'Preset Preset beta 0 running 0 waiting No sessions',
    ])
  await tab.getByText('Preset alpha').click()
  await button(tab, '30 days').click()
  await expect
    .poll(() => lines(tab.locator('details li')))
    .toEqual(
      [/^Waiting for you Waiting one/, /^Error Failed one/, /^Idle Idle one/, /^Idle Old one 10 days ago/].map((line) =>
        expect.stringMatching(line),
      ),
    )

  await button(tab, 'Waiting one').click()
  await shown(tab, 'The delegated task')
  expect(model.of('delegate')).toEqual([])
  await button(tab, 'Approve').click()
  await model.asked('ordinary', 5)

  await button(tab, 'Desk').click()
  await shown(tab, '1 subagent')
  await button(tab.locator('li li'), 'The delegated task').click()
  await shown(tab, 'The child answers.')
  await shown(tab.locator('[data-slot="conversation.session.header"]'), 'Waiting one')
})
