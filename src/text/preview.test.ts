import { expect, test } from 'vitest'
import { previewOf } from './preview.ts'

const lines = (count, label = 'line') => Array.from({ length: count }, (_, index) => `${label} ${index}\n`).join('')

test('a change deep in a long file is shown with its surroundings', () => {
  expect(previewOf('a.ts', lines(6000), lines(6000).replace('line 5990\n', 'changed\n'))).toEqual({
    before: 'line 5987\nline 5988\nline 5989\nline 5990\nline 5991\nline 5992\nline 5993\n',
    after: 'line 5987\nline 5988\nline 5989\nchanged\nline 5991\nline 5992\nline 5993\n',
    excerpt: true,
    cut: false,
    binary: false,
  })
})

test('lines added atop a long file invent no deletion, also when they are cut', () => {
  expect(previewOf('a.ts', lines(3000), lines(3, 'new') + lines(3000))).toMatchObject({
    before: lines(3),
    after: lines(3, 'new') + lines(3),
  })
  expect(previewOf('a.ts', lines(3000), lines(1500, 'a longer new one') + lines(3000))).toMatchObject({
    before: '',
    cut: true,
  })
})

test('a Markdown file is whole, and a change that no line can show is not passed off as none', () => {
  expect(previewOf('report.md', '', lines(5000))).toMatchObject({ after: lines(5000), cut: false })
  expect(previewOf('report.md', lines(5000), lines(5001))).toMatchObject({ after: lines(5001), cut: false })
  expect(previewOf('min.js', 'a'.repeat(50_000), 'b'.repeat(50_000)).binary).toBe(true)
})
