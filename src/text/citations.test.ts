import { expect, test } from 'vitest'
import { linesAt, placePhrase, readCitation } from './citations.ts'

test.for([
  ['src/a.ts:10', 'src/a.ts', 'line 10'],
  ['src/a.ts:10:4', 'src/a.ts', 'line 10'],
  ['C:\\my files\\a.md#L10-L24', 'C:\\my files\\a.md', 'lines 10-24'],
  ['terms v1.2.docx (lines 3–9)', 'terms v1.2.docx', 'lines 3-9'],
  ['合同/供货.pdf, page 3', '合同/供货.pdf', 'page 3'],
  ['供货.pdf第3页', '供货.pdf', 'page 3'],
  ['供货.pdf 第2、4页', '供货.pdf', 'pages 2, 4'],
  ['供货.docx，第 3 至 5 行', '供货.docx', 'lines 3-5'],
  ['供货.docx 第五条', '供货.docx', undefined],
  ['a.pdf:3', 'a.pdf', 'page 3'],
  ['a.pdf#page=3', 'a.pdf', 'page 3'],
  ['a.pdf, pp. 3-4 and 7', 'a.pdf', 'pages 3-4, 7'],
  ['a.pptx, slide 4', 'a.pptx', 'slide 4'],
  ['a.pptx（第4页）', 'a.pptx', 'slide 4'],
  ['a.xlsx, sheet "Q1, 2024", row 17', 'a.xlsx', 'row 17 in sheet "Q1, 2024"'],
  ['a.xlsx, sheet "付款 明细", rows 2, 17, 32', 'a.xlsx', 'rows 2, 17, 32 in sheet "付款 明细"'],
  ['a.xlsx，工作表“付款”，第 2-3 行', 'a.xlsx', 'rows 2-3 in sheet "付款"'],
  ['a.xlsx, Sheet1!A2:C5', 'a.xlsx', 'rows 2-5 in sheet "Sheet1"'],
  ['a.xlsx, sheet 2024', 'a.xlsx', 'sheet "2024"'],
  ['report, final.md', 'report, final.md', undefined],
])('%s', ([written, path, place]) => {
  const citation = readCitation(written)
  expect([citation.path, citation.place && placePhrase(citation.place).en]).toEqual([path, place])
})

const TEXT = '[page 1]\na\n[page 2]\nb\nc\n[sheet "A"]\nrow 2: x\n[sheet "B"]\nrow 1: y\nrow 2: z\n'

test.for([
  ['page 2', '3-5', null],
  ['pages 1-2', '1-5', null],
  ['pages 1, 3', '1-2', '第 3 页'],
  ['lines 9-99', '9-10', null],
  ['line 11', '', '第 11 行'],
  ['sheet "B"', '8-10', null],
  ['sheet "C"', '', '工作表“C”'],
  ['sheet "B", rows 2, 1', '10-10,9-9', null],
  ['sheet "A", row 1', '', '工作表“A”的第 1 行'],
])('%s covers the lines %j, and lacks %j', ([place, lines, lacking]) => {
  const { marked, missing } = linesAt(TEXT, readCitation(`a.txt, ${place}`).place)
  expect(marked.map(({ from, to }) => `${from}-${to}`).join()).toBe(lines)
  expect(missing && placePhrase(missing).zh).toBe(lacking)
})
