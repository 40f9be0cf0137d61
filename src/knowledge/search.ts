// What is indexed for a passage, and how a query finds it.
import { placeOfRow, type Passage } from '../documents/passages.ts'
import type { Database } from '../store/database.ts'
import { excerpt, indexText, matchQuery, searchTerms } from '../text/full-text.ts'
import type { Hit } from './protocol.ts'
import { hashOf } from './texts.ts'

/** What some sources hold, by the names that a model sees. */
export interface Scope {
  /** From a real path to its name. */
  folders: Map<string, string>
  /** From a path to its document. */
  libraryPaths: Map<string, string>
}

export const HITS_MAX = 8
const PAGE_CHARACTERS = 12_000
const EXCERPT_CHARACTERS = 320

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`
const BREAK_IN_WORD = new RegExp(`(?<=${UNSPACED})\\n(?=${UNSPACED})`, 'gu')
const HYPHENATED = /(?<!\p{L})(\p{L}+)[-\u00ad\u2010]\n(\p{Ll}+)/gu
const MARK = /^\[(?:page|slide) \d+\]\n|^row \d+: /gm
const FIRST_WORD = new RegExp(`^(?:${UNSPACED}{1,7}|\\p{Ll}+)`, 'u')
const OPEN_END = new RegExp(`(?:${UNSPACED}|\\p{L}-)\\n$`, 'u')

/** The page of `read` that has the passage which begins at `start`. */
export function pageAt(start: number): number {
  return 1 + Math.floor(start / PAGE_CHARACTERS)
}

/** A word that a line's end divides is found whole, in a PDF even where it runs on into the next passage. */
export function wordsOf({ place, text }: Passage, next?: Passage): string {
  const runsOn = next && place.startsWith('page') && OPEN_END.test(text.slice(-3))
  const whole = text.replace(MARK, '') + ((runsOn && next.text.replace(MARK, '').match(FIRST_WORD)?.[0]) || '')
  const rejoined = Array.from(whole.matchAll(HYPHENATED), ([, head, tail]) => ` ${head}${tail}`)
  return indexText(alike(whole.replace(BREAK_IN_WORD, '')) + rejoined.join(''))
}

/** A PDF often has one code for the Chinese, Taiwanese and Japanese forms of this character. */
function alike(text: string): string {
  return text.replace(/[戶戸]/g, '户')
}

/** One more than `HITS_MAX`, if there are more. */
export function find(db: Database, { folders, libraryPaths }: Scope, query: string, mode: 'all' | 'any'): Hit[] {
  const match = matchQuery(alike(query), mode)
  if (match === null) return []
  const inLibraries = new Map(Array.from(libraryPaths, ([path, document]) => [document, path]))
  const rows = db.all<Passage & { id: string; start: number; folder: string | null; path: string | null }>(
    `SELECT documents.id, start, place, text, folder, path FROM passages_text(?) AS hit
     CROSS JOIN passages ON passages.id = hit.rowid
     CROSS JOIN documents ON documents.number = passages.document
     LEFT JOIN files INDEXED BY files_document ON files.document = documents.id AND folder IN (SELECT value FROM json_each(?))
     WHERE folder IS NOT NULL OR documents.id IN (SELECT value FROM json_each(?)) ORDER BY hit.rank LIMIT ?`,
    match,
    JSON.stringify([...folders.keys()]),
    JSON.stringify([...inLibraries.keys()]),
    HITS_MAX + 1,
  )
  return rows.map(({ id, start, folder, path, ...passage }) => {
    const { place, text } = closest(passage, query)
    return {
      path: folder === null ? (inLibraries.get(id) ?? '') : `${folders.get(folder)}/${path}`,
      place,
      page: pageAt(start),
      hash: hashOf(id),
      excerpt: excerpt(place.startsWith('page') ? text.replace(BREAK_IN_WORD, '') : text, query, EXCERPT_CHARACTERS),
    }
  })
}

/** In a sheet, the row that has most of the query, unless another has as much. */
function closest(passage: Passage, query: string): Passage {
  if (!passage.place.startsWith('sheet')) return passage
  const terms = new Set(searchTerms(query))
  const [best, second] = passage.text
    .split('\n')
    .map((text) => ({ text, score: searchTerms(text.replace(MARK, '')).filter((term) => terms.has(term)).length }))
    .toSorted((a, b) => b.score - a.score)
  const place = best && best.score > (second?.score ?? 0) && placeOfRow(passage, best.text)
  return place ? { place, text: best.text } : passage
}
