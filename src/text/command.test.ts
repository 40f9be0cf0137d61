import { expect, test } from 'vitest'
import { parseCommand } from './command.ts'

test.for([
  ['#dev /model', { name: 'model', mentions: '#dev', input: '' }],
  ['/model #dev pro and fix\n  #12', { name: 'model', mentions: '#dev', input: 'pro and fix\n  #12' }],
  ['＃小王/plan 重构', { name: 'plan', mentions: '＃小王', input: '重构' }],
  ['#a /compact #b', { name: 'compact', mentions: '#a #b', input: '' }],
  ['#dev /tmp/a.txt', null],
  ['what does /model do?', null],
])('%j is %j', ([text, expected]) => {
  expect(parseCommand(text)).toEqual(expected)
})
