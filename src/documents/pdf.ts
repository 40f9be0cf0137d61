import { getDocumentProxy, inspectPages } from 'unpdf'
import { invalid } from '../contract/errors.ts'
import { say } from '../contract/phrase.ts'
import { withoutLookAlikes } from './radicals.ts'
import { damaged, joinWarnings, locked, ranges, type Reading } from './reading.ts'

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>

/** What the page's own text lacks: a filled-in field, or a note. */
interface Annotation {
  fieldName?: string
  alternativeText?: string
  fieldValue?: string | string[] | null
  subtype: string
  contentsObj?: { str: string }
}

/** What pdf.js gives for a glyph whose font doesn't say which character it is. U+F0xx are Word's bullets. */
const UNKNOWN_GLYPH = /[[\p{Cc}\p{Cn}\p{Co}\p{Cs}\ufffd]--[\t\n\uf000-\uf0ff]]/gv
/** With this share of unknown glyphs, the others are most likely wrong too. */
const GARBLED_SHARE = 0.1
/** A scan may carry this much text: a page number, a stamp, the scanner's name. */
const STAMP_CHARACTERS = 100

/** `cmaps` is the folder of the tables that fonts which aren't embedded need. */
export async function readPdf(bytes: Uint8Array, name: string, cmaps: string): Promise<Reading> {
  const fail = (error: unknown): never => {
    throw (error as Error).name === 'PasswordException' ? locked(name) : damaged(name, error)
  }
  const pdf = await getDocumentProxy(bytes, {
    cMapUrl: `${cmaps}/`,
    cMapPacked: true,
    useSystemFonts: true,
    standardFontDataUrl: undefined,
    wasmUrl: undefined,
    verbosity: 0,
  }).catch(fail)
  try {
    return await readPages(pdf, name)
  } finally {
    await pdf.loadingTask.destroy()
  }
}

async function readPages(pdf: Pdf, name: string): Promise<Reading> {
  const isScan = scanFinder(pdf)
  const parts = []
  const unread: number[] = []
  const incomplete: number[] = []
  for (let page = 1; page <= pdf.numPages; page++) {
    const found = await textOf(pdf, page).catch(() => '')
    const unknown = found.match(UNKNOWN_GLYPH)?.length ?? 0
    const text = unknown > found.length * GARBLED_SHARE ? '' : found.replace(UNKNOWN_GLYPH, '\ufffd')
    if (text === '' || (await isScan(page, text))) unread.push(page)
    else if (unknown > 0) incomplete.push(page)
    parts.push({ label: `page ${page}`, text })
  }
  if (parts.every(({ text }) => text === ''))
    throw invalid(
      `"${name}" has no text that can be read. It may be a scan: run text recognition (OCR) on it first.`,
      `“${name}”中没有可读取的文字，可能是扫描件，请先做文字识别（OCR）。`,
    )
  const pages = (numbers: number[]): string => `${numbers.length > 1 ? 'pages' : 'page'} ${ranges(numbers)}`
  const warning = joinWarnings([
    unread.length > 0 &&
      say(
        `Not read: ${pages(unread)} (scanned, blank or in an unreadable font).`,
        `未能读取第 ${ranges(unread)} 页（扫描页、空白页或字体无法识别）。`,
      ),
    incomplete.length > 0 &&
      say(`Some characters are missing on ${pages(incomplete)}.`, `第 ${ranges(incomplete)} 页有部分字符缺失。`),
  ])
  return { parts, warning }
}

async function textOf(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number)
  const { items } = await page.getTextContent()
  const annotations = (await page.getAnnotations()) as Annotation[]
  page.cleanup()
  const body = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')
  return withoutLookAlikes([body, ...annotations.flatMap(linesOf)].join('\n').replace(/\r\n?/g, '\n')).trim()
}

function linesOf({ subtype, fieldName, alternativeText, fieldValue, contentsObj }: Annotation): string[] {
  const value = String(fieldValue ?? '').trim()
  if (value !== '' && value !== 'Off') return [`[field ${alternativeText || fieldName}: ${value}]`]
  return contentsObj?.str && !['Link', 'Popup', 'Widget'].includes(subtype) ? [`[comment: ${contentsObj.str}]`] : []
}

/** Looking at a page decodes its images, which is slow, so pages that differ only in their numbers share an answer. */
function scanFinder(pdf: Pdf): (page: number, text: string) => Promise<boolean> {
  const answers = new Map<string, boolean>()
  return async (page, text) => {
    if (text.length > STAMP_CHARACTERS) return false
    const stamp = text.replace(/\d+/g, '')
    const answer =
      answers.get(stamp) ??
      (await inspectPages(pdf, { pages: [page] }).then(
        ({ pages }) =>
          pages.some(({ imageCoverage, invisibleTextLength }) => imageCoverage > 0.5 && invisibleTextLength === 0),
        () => true,
      ))
    answers.set(stamp, answer)
    return answer
  }
}
