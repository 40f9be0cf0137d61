import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { typedPath } from './folders.ts'

test.for([
  ['“/项目”', '/项目'],
  ["'/my proj'", '/my proj'],
  [' "/my proj/ " ', '/my proj'],
  ['‘/a’\u3000', '/a'],
  ['「/a」', '/a'],
  ['`/a`', '/a'],
  ['\u202a/a', '/a'],
  ['file:///my%20proj', '/my proj'],
  ["/it's", "/it's"],
  ["/say 'a'", "/say 'a'"],
  ['"~/my proj"', join(homedir(), 'my proj')],
  ['～/项目', join(homedir(), '项目')],
  ['~', homedir()],
])('%j is %j', ([typed, path]) => {
  expect(typedPath(typed)).toBe(resolve(path))
})

test('a path that is not whole is refused with an example', () => {
  expect(() => typedPath('项目')).toThrow(/"项目" doesn't say where the folder is\. Give its full path, such as /)
})
