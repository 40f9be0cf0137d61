import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest'
import { TestHost } from './host.ts'
import { command } from './model.ts'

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

/** A host for one test, which may break it. */
export async function ownHost(options = {}) {
  const host = new TestHost()
  onTestFinished(() => host.close())
  return host.launch(options)
}

export const result = (summary = 'Done.', status = 'done') => command({ op: 'result', status, summary })
export const assess = (verdict = 'approve', reasons = 'Looks right.') => command({ op: 'assess', verdict, reasons })
export const complete = (report = 'All done.') => command({ op: 'complete', report })
export const assign = (key, owner, more = {}) => ({ op: 'assign', key, owner, requirements: `Do ${key}.`, ...more })
export const plan = (...assignments) => command({ op: 'open', goal: 'The goal.' }, ...assignments)

export const statesOf = (status) => status.dispatches.map(({ state }) => state)
export const write = (file_path, content) => ({ calls: [['write', { file_path, content }]] })
export const bash = (command, more = {}) => ({ calls: [['bash', { command, description: 'Run a command', ...more }]] })
