// What the command line reads and writes, with no host.
import { expect, test } from 'vitest'
import { millisecondsOf } from '../../src/doors/cli/arguments.ts'
import { readGoals } from '../../src/doors/cli/goal-file.ts'
import { needLines, readReply } from '../../src/doors/cli/needs.ts'
import { plain, render } from '../../src/doors/cli/output.ts'

test.for([
  ['a\r\n\r\n#dev b  \r\n', ['a', '#dev b']],
  ['a\rb', ['a', 'b']],
  ['\u001b[32m- a\u001b[0m\n- b', ['a', 'b']],
  ['# Tonight\n\n- a\n* b\n\n---\n## Later\n1. c\n2) d', ['a', 'b', 'c', 'd']],
  ['Tonight\n=====\na\n b', ['a', 'b']],
  ['1、修复登录\n2.补测试\n（3）写文档\n• 发布', ['修复登录', '补测试', '写文档', '发布']],
  ['1.5 seconds is too slow\n--force is ignored', ['1.5 seconds is too slow', '--force is ignored']],
  ['- a\n  - one\n\n  more\n- b\n```\n- code\n```', ['a\n- one\n\nmore', 'b\n```\n- code\n```']],
  ['  - a\n  - b\n  -', ['a', 'b']],
])('the goals of %j', ([text, goals]) => {
  expect(readGoals(text, 'It')).toEqual({ goals, leftOut: [] })
})

test('what is no goal is named, and a line that could be one or not is refused', () => {
  expect(readGoals('To do:\n- [x] a\n- [ ] b', 'It')).toEqual({ goals: ['b'], leftOut: ['To do:', 'a'] })
  expect(() => readGoals('- a\nb', 'It')).toThrow('line 2 is no item')
  expect(() => readGoals('# Nothing\n', 'It')).toThrow('no goal')
})

test('a time limit', () => {
  expect(['90', '20m', '1h30m'].map(millisecondsOf)).toEqual([90_000, 1_200_000, 5_400_000])
  for (const typed of ['soon', '0', '-5m', '1y']) expect(() => millisecondsOf(typed)).toThrow('such as 90s')
})

test("a model's text drives no terminal, and hides nothing in a command that is to be approved", () => {
  expect(plain('a\u001b]0;title\u0007b\u009b2Jc\rd\u202Ee')).toBe('abcde')
  const prompt = { kind: 'approval', tool: 'bash', reason: '', command: 'ls \u001b]0;;rm x\u0007' }
  const lines = needLines({ kind: 'prompt', prompt, agentIds: ['a'] }, () => 'dev')
  expect(render(lines.at(-1), process.stdout)).toContain(String.raw`ls \u001b]0;;rm x\u0007`)
})

const options = [{ label: 'Red' }, { label: 'Blue' }]
const asking = (...questions) => ({ kind: 'prompt', prompt: { kind: 'question', questions } })
const assignment = { kind: 'assignment', assignment: { id: 'x', moves: ['send-back', 'accept'] } }

test.for([
  [{ kind: 'prompt', prompt: { kind: 'approval' } }, ['no'], 'prompt.answer', { answer: { allow: false } }],
  [
    asking({ id: 'q', options, consent: {} }),
    ['allow'],
    'prompt.answer',
    { answer: { answers: [{ selected: ['Red'] }] } },
  ],
  [
    asking({ id: 'q', options, multiSelect: true }, { id: 'r', options }),
    ['2, red', 'neither'],
    'prompt.answer',
    { answer: { answers: [{ selected: ['Blue', 'Red'] }, { selected: [], custom: 'neither' }] } },
  ],
  [{ kind: 'plan', revision: 3 }, ['yes'], 'work.approvePlan', { revision: 3 }],
  [{ kind: 'acceptance' }, ['change', 'keep', 'the test'], 'work.requestChanges', { text: 'keep the test' }],
  [assignment, ['change', 'use a map'], 'assignment.move', { move: 'send-back', reason: 'use a map' }],
  [{ kind: 'interrupted', workId: 'w' }, ['resume'], 'work.resume', { workId: 'w' }],
  [{ kind: 'unknown-effects', dispatchId: 'd' }, ['confirm'], 'dispatch.confirm', { dispatchId: 'd' }],
])('a reply to %j', async ([need, words, action, input]) => {
  expect(await readReply(need, words)(async (...call) => call)).toMatchObject([action, input])
})

test('a reply that fits no choice is refused with those that would', () => {
  for (const words of [['no'], ['yes', 'but'], ['change']])
    expect(() => readReply({ kind: 'acceptance' }, words)).toThrow('Reply with accept or change')
})
