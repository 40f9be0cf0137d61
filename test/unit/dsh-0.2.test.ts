import { expect, test, vi } from 'vitest'
import { hostContract } from '../support/contract.ts'
import { doubleOfNewerDsh } from '../support/dsh-0.2/host.ts'
import { assign, bash, plan, result } from '../support/suite.ts'

hostContract(doubleOfNewerDsh)

test('a background job is stopped by the id of its session', async () => {
  const host = await doubleOfNewerDsh()
  const { groupId } = await host.team(['dev'])
  host.model.script({ dev: [bash('exec sleep 600', { run_in_background: true })] })
  await host.say(groupId, 'go')
  expect(host.live.get(host.model.requests[0].sessionId).jobs.map(({ stop }) => stop.signal.aborted)).toEqual([true])
})

test("a chat joins a workspace, without which DSH locks its composer, and a group's session joins none", async () => {
  const attached = []
  const workspaceRegistry = {
    list: () => [],
    create: async (path) => ({ attachSession: (id) => attached.push([path, id]) }),
  }
  const host = await doubleOfNewerDsh((services) => Object.assign(services, { workspaceRegistry }))
  const { groupId, ids } = await host.team({ dev: { workspace: host.root } })
  await host.say(groupId, 'go')
  const { sessionId } = await host.call('chat.create', { agentId: ids.dev })
  expect(attached).toEqual([[host.root, sessionId]])
})

test('a missing essential turns Cohort off by name, and throws nothing at DSH', async () => {
  using log = vi.spyOn(console, 'error').mockImplementation(() => {})
  const host = await doubleOfNewerDsh((services) => delete services.tools.guard)
  await expect(host.call('agent.list', {})).rejects.toThrow('Cohort is off: this DSH has no tools.guard.')
  expect(log).toHaveBeenCalledOnce()
})

test('a missing optional feature is listed, and what needs it fails visibly', async () => {
  const host = await doubleOfNewerDsh((services) => delete services.shell)
  expect((await host.call('host.status', {})).features).toContainEqual({
    name: 'Checks of assignments',
    nameZh: '分工检查',
    essential: false,
    present: false,
  })
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  host.model.script({ lead: [plan(assign('a', 'dev', { check: 'true' }))], dev: [result()] })
  expect((await host.say(groupId, 'go')).work.state).toBe('waiting')
  expect(await host.texts(groupId)).toContain('dev failed: This DSH has no shell service.')
})
