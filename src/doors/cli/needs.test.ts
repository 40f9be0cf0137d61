import { expect, test } from 'vitest'
import { say } from '../../contract/phrase.ts'
import { needWithReplies } from './ask.ts'
import { fittedBy } from './needs.ts'

test('a bent test is shown with the run that failed, its failure, and the way to the diff', () => {
  const passing = 'ok 1 is equal\n'.repeat(130)
  const run = { command: 'npm test', exitCode: 1, output: `${passing}not ok 2 parses hex\n${passing}` }
  const grounds = [{ kind: 'output', run, caption: say('With the tests as they were:', '换回原有的测试后：') }]
  const need = {
    id: 'need',
    kind: 'acceptance',
    workId: 'work',
    agentIds: [],
    text: say('Passed.', '已通过。'),
    grounds,
  }
  const shown = (name) => JSON.stringify(needWithReplies(need, name, () => ''))
  expect(shown('2')).toMatch(/as they were:.*\$ npm test.*not ok 2 parses hex.*cohort diff 2.*cohort answer 2 accept/)
  expect(shown('need')).toContain('cohort diff work')
})

test("of a work's several needs, a reply goes to the one that takes it", () => {
  const needs = [{ kind: 'unknown-effects' }, { kind: 'halted' }]
  expect([['confirm'], ['tell', 'it so'], ['nonsense']].map((words) => fittedBy(needs, words))).toEqual([
    [needs[0]],
    [needs[1]],
    needs,
  ])
  expect(fittedBy([...needs, { kind: 'question', text: say('Which?', '哪个？') }], [])).toHaveLength(3)
})
