import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { exportGroup } from '../../src/team/groups/export.ts'
import { isTooHeavyToRender, plainText, splitAtCode, withoutImages } from '../../src/text/markdown.ts'
import { findMentions } from '../../src/text/mentions.ts'
import { call } from '../support/model.ts'
import { pastedTexts } from '../support/pasted.ts'
import { simulatedHost } from '../support/simulated.ts'

test.for(Object.entries(pastedTexts(250_000)))('250 KB of %s hides no mention, and is not rendered', ([, text]) => {
  expect(findMentions(`${text}\n\n\`#qa\` #dev`, ['dev', 'qa']).known).toEqual(['dev'])
  expect(isTooHeavyToRender(text)).toBe(true)
})

test.for(['>', '- ', '> 1. '])('code and a mention are told apart under 8,000 of %j', (mark) => {
  const text = `${mark.repeat(8000)} \`#qa\` #dev`
  expect([findMentions(text, ['dev', 'qa']).known, isTooHeavyToRender(text)]).toEqual([['dev'], true])
})

test('a long report is rendered', () => {
  const section = '## Part\n\nSome **bold** words, `code` and [a link](a.md).\n\n- one\n  - two\n\n> quoted\nstill\n\n'
  expect(isTooHeavyToRender(`${section.repeat(300)}| a | b |\n| - | - |\n${'| 1 | 2 |\n'.repeat(500)}`)).toBe(false)
})

test.for([
  ['a `b` c ``d`e`` \\`f', ['`b`', '``d`e``']],
  ['> - `a\n>   b`\r\n\r\n    c\r\n', ['`a\n>   b`', '    c\r\n']],
  ['- a\n    - b\n\n  ```\n  c', ['  ```\n  c']],
  ['[`a`](b`c) d`', ['`a`']],
])('the code of %j is %j', ([text, code]) => {
  expect(splitAtCode(text).flatMap((piece) => (piece.code ? piece.text : []))).toEqual(code)
})

test('splitting loses nothing', async () => {
  const unit = fc.constantFrom('`', '```', '\n', '\r\n', '> ', '- ', '    ', '[', '](', ')', '\\', '<', 'a')
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 40 }), (text) => {
      expect(
        splitAtCode(text)
          .map((piece) => piece.text)
          .join(''),
      ).toBe(text)
    }),
  )
})

test('plain text has the words, and an image stays one only in a code block', () => {
  expect(plainText('# A *b*\n\n- ![c](d) `e`\n\n```\nf\n```')).toBe('A b\nc e\nf')
  expect(withoutImages('> a\n    ![b](c)\n\n```\nvec![1]\n```')).toBe('> a\n    !\u200b[b](c)\n\n```\nvec![1]\n```')
})

test('an export escapes HTML outside code only', async () => {
  const host = await simulatedHost()
  const { groupId } = await host.team(['dev'])
  await host.say(groupId, '<b>a</b> `<i>` 1 < 2 <https://example.invalid>')
  expect([...exportGroup(host.process.team, groupId, 'markdown')].join('')).toContain(
    '> &lt;b>a&lt;/b> `<i>` 1 < 2 <https://example.invalid>',
  )
})

test('a long note is read in pages', async () => {
  const host = await simulatedHost()
  const { groupId, ids } = await host.team(['dev'])
  await host.call('note.write', { agentId: ids.dev, path: 'a.md', text: `${'x'.repeat(24_000)}the end` })
  host.model.script({ dev: [0, 24_000].map((offset) => call('cohort_notes', { op: 'read', path: 'a.md', offset })) })
  await host.say(groupId, 'Read it.')
  const [, first, second] = host.model.of('dev').map(({ latest }) => latest)
  expect([first.slice(24_000), second]).toEqual(['… [cut: 7 more characters; go on with offset 24000]', 'the end'])
})
