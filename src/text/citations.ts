export interface Citation {
  path: string
  /** As documents name it: `lines 10-24`, `page 3`, `slide 4`, `sheet "Sales", rows 17-17`. */
  place?: string
}

const LENGTH_MAX = 500
const RANGE = String.raw`(?<from>\d{1,9})(?: ?[-–—~至] ?L?(?<to>\d{1,9}))?`
const SHEET = String.raw`(?:sheet|工作表)[ =:]?["“']?(?<sheet>.+?)["”']?`

/** Models are told one form, and write these too, above all in Chinese. */
const PLACES: [unit: string, written: string][] = [
  ['rows', String.raw`${SHEET}(?:[,，&]? ?(?:rows?[ =]?|第 ?)${RANGE}(?: ?行)?)?`],
  ['slide', String.raw`(?:slides?|幻灯片)[ =]?${RANGE}`],
  ['slide', String.raw`第 ?${RANGE} ?张(?:幻灯片)?`],
  ['page', String.raw`(?:pages?|pp?\.?)[ =]?${RANGE}`],
  ['page', String.raw`第 ?${RANGE} ?页`],
  ['lines', String.raw`第 ?${RANGE} ?行`],
  ['lines', String.raw`(?:lines? ?|L)?${RANGE}(?::\d+)?`],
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
    const { path, sheet, from, to = from } = pattern.exec(text)?.groups ?? {}
    if (path === undefined) continue
    if (sheet !== undefined) return { path, place: `sheet "${sheet}"${from ? `, rows ${from}-${to}` : ''}` }
    if (unit === 'lines' && !/\.pdf$/i.test(path)) return { path, place: `lines ${from}-${to}` }
    return { path, place: `${/\.pdf$/i.test(path) ? 'page' : /\.pp[ts]\w?$/i.test(path) ? 'slide' : unit} ${from}` }
  }
  return { path: text }
}

/** The mark that begins each part in a document's text. */
const PART = /^\[(?:page \d+|slide \d+|sheet ".*")\]$/

/** The lines, counted from 1, that a place covers in a file's text. Null if it has no such place. */
export function linesAt(text: string, place: string): { from: number; to: number } | null {
  const lines = text.trimEnd().split('\n')
  const [, part = place, first, last] = /^(?:lines|(.*), rows) (\d+)-(\d+)$/.exec(place) ?? []
  const [low, high] = [Number(first), Math.max(Number(first), Number(last))]
  if (place.startsWith('lines')) return low > lines.length ? null : { from: low, to: Math.min(high, lines.length) }

  const start = lines.indexOf(`[${part}]`)
  if (start < 0) return null
  const next = lines.findIndex((line, index) => index > start && PART.test(line))
  const end = next < 0 ? lines.length : next
  if (first === undefined) return { from: start + 1, to: end }
  const isCited = (line: string, index: number): boolean => {
    const row = Number(/^row (\d+): /.exec(line)?.[1])
    return index > start && index < end && row >= low && row <= high
  }
  return lines.some(isCited) ? { from: lines.findIndex(isCited) + 1, to: lines.findLastIndex(isCited) + 1 } : null
}
