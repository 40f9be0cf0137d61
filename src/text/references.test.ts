import { expect, test } from 'vitest'
import { anyOf, piecesOf, withTitles } from './references.ts'

test('a session reads as its title, and a full path as its name', () => {
  const text = String.raw`看@[a [b\]](dsh-session:ImEi) @"C:\my files\x.md" @/srv/y.md @docs/z.md`
  expect(withTitles(text)).toBe(String.raw`看@a [b] @"C:\my files\x.md" @/srv/y.md @docs/z.md`)
  expect(piecesOf(text).flatMap(({ text: name, refersTo }) => (refersTo ? [name] : []))).toEqual([
    'a [b]',
    'x.md',
    'y.md',
  ])
})

test('a title is found whole, and not in a longer name', () => {
  expect('@dev (2) @dev. @dev.md @dev/a @devil @登录看看'.match(anyOf(['@dev', '@dev (2)', '@登录']))).toEqual([
    '@dev (2)',
    '@dev',
    '@登录',
  ])
  expect('@dev'.match(anyOf([]))).toBeNull()
})
