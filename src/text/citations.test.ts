import { expect, test } from 'vitest'
import { readCitation } from './citations.ts'

test.for([
  ['src/a.ts:10', 'src/a.ts', 'lines 10-10'],
  ['src/a.ts:10:4', 'src/a.ts', 'lines 10-10'],
  ['C:\\my files\\a.md#L10-L24', 'C:\\my files\\a.md', 'lines 10-24'],
  ['terms v1.2.docx (lines 3–9)', 'terms v1.2.docx', 'lines 3-9'],
  ['合同/供货.pdf, page 3', '合同/供货.pdf', 'page 3'],
  ['供货.pdf第3页', '供货.pdf', 'page 3'],
  ['供货.docx，第 3 至 5 行', '供货.docx', 'lines 3-5'],
  ['a.pdf:3', 'a.pdf', 'page 3'],
  ['a.pdf#page=3', 'a.pdf', 'page 3'],
  ['a.pdf, pp. 3-4', 'a.pdf', 'page 3'],
  ['a.pptx, slide 4', 'a.pptx', 'slide 4'],
  ['a.pptx（第4页）', 'a.pptx', 'slide 4'],
  ['a.xlsx, sheet "Q1, 2024", row 17', 'a.xlsx', 'sheet "Q1, 2024", rows 17-17'],
  ['a.xlsx，工作表“付款”，第 2-3 行', 'a.xlsx', 'sheet "付款", rows 2-3'],
  ['a.xlsx, sheet 2024', 'a.xlsx', 'sheet "2024"'],
  ['report, final.md', 'report, final.md', undefined],
])('%s', ([written, path, place]) => {
  expect(readCitation(written)).toEqual({ path, place })
})
