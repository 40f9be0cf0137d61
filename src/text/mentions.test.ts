import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findMentions } from './mentions.ts'

const KEYS = ['dev', 'dev-ops', 'qa', '小明', '小明明', 'all']
const known = (text) => findMentions(text, KEYS).known

test.for([
  ['请#小明明看一下', ['小明明']],
  ['#dev-ops、＃ＱＡ', ['dev-ops', 'qa']],
  ['#dev#qa', ['dev', 'qa']],
  ['#dev看一下', ['dev']],
  ['#developer', []],
  ['看一下PR#小明', ['小明']],
  ['用C#小明写的 a.html#小明 docs/a#小明 issue#qa', []],
  ['请#所有人看一下', ['all']],
  ['@[ask #dev](dsh-session:ImEi) #qa', ['qa']],
  ['`#dev` and\n```\n#qa\n```', []],
  ['# dev\n## qa', []],
  ['[guide](page.html#dev) www.example.invalid/#qa，#小明', ['小明']],
])('%j names %j', ([text, expected]) => {
  expect(known(text)).toEqual(expected)
})

test('a word that is joined to another names no stranger, and a member may be called 所有人', () => {
  expect(findMentions('看一下PR#评论', KEYS)).toEqual({ known: [], unknown: [] })
  expect(findMentions('#所有人', [...KEYS, '所有人']).known).toEqual(['所有人'])
})

const spelling = (key) =>
  fc.constantFrom(
    `#${key}`,
    `＃${key.toUpperCase()}`,
    `#${key}`.replace(/[!-~]/g, (character) => String.fromCodePoint(character.codePointAt(0) + 0xfee0)),
  )
const mention = fc
  .constantFrom(...KEYS)
  .chain((key) =>
    fc.tuple(fc.constant(key), spelling(key), fc.constantFrom(' ', '，', '、', '\n', '）请', ' and ', ' C# ', ' #12 ')),
  )

test('every mention is found, once, in any spelling and any prose', async () => {
  await fc.assert(
    fc.property(fc.array(mention), (mentions) => {
      expect(findMentions(mentions.map(([, typed, after]) => typed + after).join(''), KEYS)).toEqual({
        known: [...new Set(mentions.map(([key]) => key))],
        unknown: [],
      })
    }),
  )
})

test('nothing inside a code block is a mention', async () => {
  await fc.assert(
    fc.property(fc.array(mention), fc.string({ unit: 'grapheme' }), (mentions, noise) => {
      expect(known(`~~~~~~~~~~~~\n${noise}${mentions.map(([, typed]) => typed).join(' ')}\n~~~~~~~~~~~~`)).toEqual([])
    }),
  )
})
