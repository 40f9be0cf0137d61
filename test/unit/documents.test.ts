import { fileURLToPath } from 'node:url'
import { deflateSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { createReaders } from '../../src/documents/readers.ts'
import { textOf } from '../../src/knowledge/texts.ts'
import { docx, paragraph, pdf, pptx, SCAN, xlsx } from '../support/documents.ts'

const readersWith = (limits) =>
  createReaders(
    new URL('../../src/documents/worker.ts', import.meta.url),
    fileURLToPath(new URL('cmaps', import.meta.resolve('pdfjs-dist/package.json'))),
    limits,
  )
const usual = readersWith()

async function read(name, bytes, readers = usual) {
  const { passages, warning } = await textOf(readers, { id: '', name, bytes: Buffer.from(await bytes) })
  return {
    lines: Array.from(passages, ({ text }) => text)
      .join('')
      .trimEnd()
      .split('\n'),
    warning,
  }
}
const linesOf = async (name, bytes) => (await read(name, bytes)).lines
const GBK = Buffer.from([0xd4, 0xa4, 0xcb, 0xe3])

test('a PDF gives Chinese from a font that is not embedded, and characters for their radicals', async () => {
  expect(await read('a.pdf', pdf(['Policy 7\n年度预算', { printed: '用户风险，部门' }]))).toEqual({
    lines: ['[page 1]', 'Policy 7', '年度预算', '[page 2]', '用户风险，部门'],
    warning: null,
  })
})

test('a PDF names the pages that are scans, stamped or not, and those whose glyphs are unknown', async () => {
  const text = (glyphs, words = '') => ({ content: `BT 40 700 Td /F 10 Tf (${words}) Tj /X 10 Tf <${glyphs}> Tj ET` })
  const { lines, warning } = await read(
    'a.pdf',
    pdf([
      'Short',
      { content: SCAN },
      { content: `${SCAN} BT /F 10 Tf 40 20 Td (Scanned 3) Tj ET` },
      text('000100020003'),
      text('0001', 'The price per unit is '),
    ]),
  )
  expect(warning).toEqual({
    en: 'Not read: pages 2-4 (scanned, blank or in an unreadable font). Some characters are missing on page 5.',
    zh: expect.stringMatching(/第 2-4 页.*第 5 页/),
  })
  expect(lines.slice(-4)).toEqual(['[page 4]', '', '[page 5]', 'The price per unit is \ufffd'])
})

test('Word keeps line breaks, rows, notes, headers and the numbers of clauses, and leaves out deleted text', async () => {
  const row = (...cells) => `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`
  const clause = '<w:pStyle w:val="Clause"/>'
  const file = docx(
    `<w:p><w:r><w:t>Price 100</w:t><w:br/><w:t>200 units</w:t></w:r><w:r><w:footnoteReference w:id="2"/></w:r></w:p>
     <w:tbl>${row('Item', '', 'Cost')}${row('Tea', 'x', '5')}</w:tbl>
     ${paragraph('总则', clause)}${paragraph('Unnumbered', `${clause}<w:numPr><w:numId w:val="0"/></w:numPr>`)}${paragraph('付款', clause)}
     <w:p><w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>10</w:t></w:r></w:ins>
       <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r></w:p>
     <w:sectPr><w:headerReference w:type="default" r:id="r0"/></w:sectPr>`,
    {
      header: paragraph('机密'),
      footnotes: `<w:footnote w:id="2">${paragraph('Before tax.')}</w:footnote>`,
      styles: '<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>',
      numbering: `<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="chineseCounting"/>
        <w:lvlText w:val="第%1条"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>`,
    },
  )
  expect(await linesOf('a.docx', file)).toEqual([
    '[header: 机密]',
    'Price 100',
    '200 units[^1]',
    '[^1]: Before tax.',
    '| Item |  | Cost',
    '| Tea | x | 5',
    '第一条 总则',
    'Unnumbered',
    '第二条 付款',
    '10^2',
  ])
})

test("a sheet gives each row's number, dates in full, formulas' values, merged cells and comments", async () => {
  const rows = [
    ['区域', '日期', '比例', '合计'],
    [],
    ['华东', 's="1"><v>45355</v>', 's="2"><v>0.125</v>', '><f>1+2</f><v>3</v>'],
    [null, null, 0, '><f>D3*2</f>'],
  ]
  expect(await linesOf('a.xlsx', xlsx('销售', rows, { merged: 'A3:A4', comment: '含税' }))).toEqual([
    '[sheet "销售"]',
    'row 1: 区域 | 日期 | 比例 | 合计',
    '[comment: 含税]',
    'row 3: 华东 | 2024-03-04 | 12.50% | 3',
    'row 4: 华东 (merged) |  | 0 | =D3*2 (not calculated)',
  ])
})

test('slides come in the order of the show, with their tables and notes', async () => {
  const file = pptx([
    { text: 'First\nline', notes: 'Say this.' },
    { text: 'Second', cell: 'Price 100\n200 units' },
  ])
  expect(await linesOf('a.pptx', file)).toEqual([
    '[slide 1]',
    'First',
    'line',
    '[notes: Say this.]',
    '[slide 2]',
    'Second',
    '| Price 100 ↵ 200 units',
  ])
})

test('a web page gives its text and rows, in the encoding that it names', async () => {
  const page = Buffer.concat([
    Buffer.from('<meta charset=gb2312><title>Plan</title><style>p{}</style><script>run()</script><h1>'),
    GBK,
    Buffer.from('</h1>\r\n<p>Price 100<br>200&nbsp;&lt;b&gt;<table><tr><th>Item<th>Cost<tr><td>Tea<td>5</table>'),
  ])
  expect((await linesOf('a.HTM', page)).filter(Boolean)).toEqual([
    'Plan',
    '预算',
    'Price 100',
    '200\u00a0<b>',
    'Item | Cost',
    'Tea | 5',
  ])
})

test('no line of a document is longer than a tool for text files shows', async () => {
  const lines = await linesOf('a.docx', docx('违约责任。'.repeat(1000)))
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(2000)
  expect(lines.join('')).toBe('违约责任。'.repeat(1000))
})

test.for([
  ['UTF-8 that holds U+FFFD', Buffer.from('预\ufffd\r算')],
  ['UTF-8 with a mark', Buffer.from('\ufeff预\ufffd\r\n算')],
  ['UTF-16 LE', Buffer.from('\ufeff预\ufffd\r\n算', 'utf16le')],
  ['UTF-16 BE', Buffer.from('\ufeff预\ufffd\n算', 'utf16le').swap16()],
])('text in %s is read', async ([, bytes]) => {
  expect(await linesOf('a.csv', bytes)).toEqual(['预\ufffd', '算'])
})

test.for([
  ['gbk.csv', () => GBK, 'in GBK or another encoding, save it as UTF-8'],
  ['unmarked.txt', () => Buffer.from('plain', 'utf16le'), 'not readable as text'],
  ['gbk.html', () => GBK, 'is not valid UTF-8'],
  ['app.html', () => '<script>render()</script>', 'has no text'],
  ['scan.pdf', () => pdf([{ content: SCAN }]), 'run text recognition'],
  ['empty.docx', () => docx(' '), 'has no text'],
  ['cut.xlsx', async () => (await xlsx('a', [[1]])).subarray(0, 300), 'is damaged'],
  ['many.docx', () => docx('<w:p/>'.repeat(1_500_000)), 'over the limit of 500,000 XML elements'],
  ['swollen.docx', () => docx(' '.repeat(101 * 2 ** 20)), 'over the limit of 100 MiB unpacked'],
])('%s is refused by name, with the cause', async ([name, make, cause]) => {
  await expect(read(name, make())).rejects.toThrow(new RegExp(`^"${name}" .*${cause}`))
})

test('a file that takes too much memory or time is given up, and the next is read', async () => {
  const swollen = pdf([{ deflated: deflateSync(Buffer.alloc(300 * 2 ** 20, ' '), { level: 1 }) }])
  const small = readersWith({ megabytes: 128, seconds: 120 })
  await expect(read('a.pdf', swollen, small)).rejects.toThrow('"a.pdf" is over the limit of 128 MiB of memory')
  expect((await read('b.pdf', pdf(['next']), small)).lines).toContain('next')
  await expect(read('a.pdf', swollen, readersWith({ megabytes: 768, seconds: 0 }))).rejects.toThrow('0 seconds')
})
