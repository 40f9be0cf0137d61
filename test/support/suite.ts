import { afterAll, afterEach, beforeAll, expect } from 'vitest'
import { TestHost } from './host.ts'

/** One host for a file. Each test starts with no agents and no script, and fails if Cohort reported a fault. */
export function useHost(options = {}) {
  const host = new TestHost()
  beforeAll(() => host.launch(options))
  afterEach(async () => {
    const faults = host.log.match(/^cohort: .*(?:\n {4}at .*)*/gm)
    host.log = ''
    for (const { id } of (await host.call('agent.list', {})).agents) await host.call('agent.delete', { agentId: id })
    host.model.reset()
    expect(faults).toBeNull()
  })
  afterAll(() => host.close())
  return host
}

export const statesOf = (status) => status.dispatches.map(({ state }) => state)
export const write = (file_path, content) => ({ calls: [['write', { file_path, content }]] })
export const bash = (command, more = {}) => ({ calls: [['bash', { command, description: 'Run a command', ...more }]] })
