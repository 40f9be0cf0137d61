import { say, type Phrase } from '../contract/phrase.ts'

export interface Span {
  from: number
  to: number
}

/** With no spans, it is all of a sheet. */
export interface Place {
  unit: 'line' | 'page' | 'slide' | 'row'
  sheet?: string
  spans: Span[]
}

export interface Citation {
  path: string
  place?: Place
}

const LENGTH_MAX = 500
const SPAN = String.raw`(\d{1,9})(?: ?[-–—~至] ?L?(\d{1,9}))?`
const SPANS = String.raw`(?<spans>${SPAN}(?:(?: ?[,，、和] ?|,? and )${SPAN})*)`
const SHEET = String.raw`(?:sheet|工作表)[ =:]?["“']?(?<sheet>.+?)["”']?`

/** Models are told one form, and write these too, above all in Chinese. */
const PLACES: [unit: Place['unit'] | null, written: string][] = [
  ['row', String.raw`'?(?<sheet>[^!]+?)'?![A-Z]{1,3}(?<spans>\d{1,9}(?::[A-Z]{1,3}\d{1,9})?)`],
  ['row', String.raw`${SHEET}(?:[,，&]? ?(?:rows?[ =]?|第 ?)${SPANS}(?: ?行)?)?`],
  ['slide', String.raw`(?:slides?|幻灯片)[ =]?${SPANS}`],
  ['slide', String.raw`第 ?${SPANS} ?张(?:幻灯片)?`],
  ['page', String.raw`(?:pages?|pp?\.?)[ =]?${SPANS}`],
  ['page', String.raw`第 ?${SPANS} ?页`],
  ['line', String.raw`第 ?${SPANS} ?行`],
  ['line', String.raw`(?:lines? ?|L)?${SPANS}(?::\d+)?`],
  // A document's text has no mark for a clause, but the file can still be opened.
  [null, String.raw`第[ \d.零一二三四五六七八九十百]+[条章节款]|(?:clause|section|article|§) ?[\d.]+`],
]
const CITATIONS = PLACES.map(([unit, written]) => ({
  unit,
  pattern: new RegExp(String.raw`^(?<path>.+?\.\w{1,10})(?:[ ,，:：#(（]+|(?=第))(?:${written})[)）]?$`, 'i'),
}))

/** Splits a reference to a file into its path and the place in it, if it names one. */
export function readCitation(written: string): Citation {
  const text = written.trim()
  if (text.length > LENGTH_MAX) return { path: text }
  for (const { unit, pattern } of CITATIONS) {
    const { path, sheet, spans: numbers = '' } = pattern.exec(text)?.groups ?? {}
    if (path === undefined) continue
    if (unit === null) return { path }
    const spans = spansIn(numbers.replace(/:[A-Z]+/i, '-'))
    if (sheet !== undefined) return { path, place: { unit, sheet, spans } }
    if (/\.pdf$/i.test(path)) return { path, place: { unit: 'page', spans } }
    return { path, place: { unit: unit === 'page' && /\.pp[ts]\w?$/i.test(path) ? 'slide' : unit, spans } }
  }
  return { path: text }
}

function spansIn(numbers: string): Span[] {
  return Array.from(numbers.matchAll(new RegExp(SPAN, 'gi')), ([, from, to = from]) => ({
    from: Number(from),
    to: Math.max(Number(from), Number(to)),
  }))
}

const UNIT_ZH = { line: '行', page: '页', slide: '张幻灯片', row: '行' }

export function placePhrase({ unit, sheet, spans }: Place): Phrase {
  if (spans.length === 0) return say(`sheet "${sheet}"`, `工作表“${sheet}”`)
  const numbers = spans.map(({ from, to }) => (from === to ? `${from}` : `${from}-${to}`))
  const en = `${unit}${/\D/.test(numbers.join()) ? 's' : ''} ${numbers.join(', ')}`
  const zh = `第 ${numbers.join('、')} ${UNIT_ZH[unit]}`
  return sheet === undefined ? say(en, zh) : say(`${en} in sheet "${sheet}"`, `工作表“${sheet}”的${zh}`)
}

/** The mark that begins each part in a document's text. */
const PART = /^\[(?:(page|slide) (\d+)|sheet "(.*)")\]$/

/** For each line, the number of the line, page, slide or row that it is in. NaN for one in another part. */
function numbersOf(lines: string[], { unit, sheet }: Place): number[] {
  if (unit === 'line') return lines.map((_, index) => index + 1)
  let current = NaN
  return lines.map((line) => {
    const [mark, kind, number, name] = PART.exec(line) ?? []
    if (mark) current = kind === unit ? Number(number) : unit === 'row' && name === sheet ? 0 : NaN
    else if (unit === 'row' && current >= 0) current = Number(/^row (\d+): /.exec(line)?.[1] ?? current)
    return current
  })
}

/** The lines, counted from 1, that a place covers in a file's text, and what of the place the text lacks. */
export function linesAt(text: string, place: Place): { marked: Span[]; missing: Place | null } {
  const numbers = numbersOf(text.trimEnd().split('\n'), place)
  const covered = (place.spans.length > 0 ? place.spans : [{ from: 0, to: Infinity }]).map(({ from, to }) => {
    const isCited = (number: number): boolean => number >= from && number <= to
    return { from: numbers.findIndex(isCited) + 1, to: numbers.findLastIndex(isCited) + 1 }
  })
  const marked = covered.filter(({ from }) => from > 0)
  const spans = place.spans.filter((_, index) => covered[index]?.from === 0)
  return { marked, missing: marked.length < covered.length ? { ...place, spans } : null }
}
