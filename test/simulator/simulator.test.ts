import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { CAUGHT_IN, MUTATIONS } from './mutations.ts'
import { simulate } from './run.ts'

test('300 runs break no rule, and between them reach every kind of dispatch and every end', async () => {
  const seen = new Set()
  for (let seed = 1; seed <= 300; seed++) {
    const { violation, ends } = await simulate(seed)
    expect({ seed, violation }).toEqual({ seed, violation: null })
    for (const word of ends.flatMap((end) => end.split(' '))) seen.add(word)
  }
  const kinds = [
    'message',
    'handoff',
    'resume',
    'captain',
    'assignment',
    'review',
    'check',
    'verify',
    'merge',
    'apply',
    'rebase',
    'discard',
    'cleanup',
  ]
  expect([...seen]).toEqual(
    expect.arrayContaining([
      ...kinds,
      'parallel',
      'parked',
      'successor',
      'completed',
      'failed',
      'timed-out',
      'output-limit',
      'blocked',
      'cancelled',
      'interrupted',
      'stopped',
      'verified',
      'tests-changed',
      'failing',
      'unverified',
    ]),
  )
})

test('one number fixes a run', async () => {
  const traces = [[], []]
  for (const trace of traces) for (const seed of [7, 8, 9]) await simulate(seed, (...line) => trace.push(line))
  expect(traces[0].length).toBeGreaterThan(50)
  expect(traces[1]).toEqual(traces[0])
})

test.concurrent.for(Object.keys(MUTATIONS))('the simulator notices when %s', async (name) => {
  const args = [
    '--import',
    join(import.meta.dirname, 'mutations.ts'),
    join(import.meta.dirname, 'main.ts'),
    '3000',
    '--from',
    String(CAUGHT_IN[name] ?? 1),
    '--until',
    MUTATIONS[name].rule,
  ]
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
    env: { COHORT_MUTATION: name },
  }).catch((error) => error)
  expect(stdout + stderr).toContain(`broke "${MUTATIONS[name].rule}"`)
})
