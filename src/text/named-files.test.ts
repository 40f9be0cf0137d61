import { expect, test } from 'vitest'
import { pathFrom, pathsIn, withPathsAsCode } from './named-files.ts'

const TEXT = 'See report.md. In `报告 一.md` and src/a.ts:12, not https://x.io/report.md.\n\n```\nb.js report.md\n```\n'

test('paths are found in spans and prose, but not in addresses or code blocks', () => {
  expect(pathsIn(TEXT)).toEqual(['report.md', '报告 一.md', 'src/a.ts'])
})

test('only a bare path that is a file becomes code', () => {
  expect(withPathsAsCode(TEXT, (path) => path === 'report.md')).toBe(TEXT.replace('report.md', '`report.md`'))
})

test("a document's path starts from its folder", () => {
  expect([pathFrom('a/b/', '../c.md'), pathFrom('', './c.md')]).toEqual(['a/c.md', 'c.md'])
})
