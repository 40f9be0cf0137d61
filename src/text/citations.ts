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
