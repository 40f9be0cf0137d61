import { expect, test } from 'vitest'
import { linesAt, readCitation } from './citations.ts'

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

const TEXT = '[page 1]\na\n[page 2]\nb\nc\n[sheet "A"]\nrow 2: x\n[sheet "B"]\nrow 1: y\nrow 2: z\n'

test.for([
  ['page 2', { from: 3, to: 5 }],
  ['page 3', null],
  ['lines 9-99', { from: 9, to: 10 }],
  ['lines 11-11', null],
  ['sheet "B"', { from: 8, to: 10 }],
  ['sheet "B", rows 2-2', { from: 10, to: 10 }],
  ['sheet "A", rows 1-1', null],
])('%s covers the lines %j', ([place, lines]) => {
  expect(linesAt(TEXT, place)).toEqual(lines)
})
