import { expect, test } from 'vitest'
import { withLinksAsCitations } from './file-links.ts'

test.for([
  ['[a.ts](src/a.ts#L10)', '`src/a.ts#L10`'],
  ['[`a.ts`](a.ts:10)', '`a.ts:10`'],
  ['[a.pdf, page 3](%E5%90%88%E5%90%8C/a.pdf)', '`合同/a.pdf, page 3`'],
  ['[第 3 页](<my files/a (1).pdf>)', '`my files/a (1).pdf, 第 3 页`'],
  ['See [the report](file:///C:/out/a%20b.md).', 'See the report (`C:/out/a b.md`).'],
  ['[1](a.pdf)', '1 (`a.pdf`)'],
])('%s', ([written, shown]) => {
  expect(withLinksAsCitations(written)).toBe(shown)
})

test.for(['[a](https://a.org/a.pdf)', '[a](#top)', '![a](a.png)', '`[a](a.md)`', '```\n[a](a.md)\n```', 'f[0](x)'])(
  '%j stays',
  (written) => {
    expect(withLinksAsCitations(written)).toBe(written)
  },
)
