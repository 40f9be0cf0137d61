import { HANDLE_CHARACTER, HANDLE_LENGTH_MAX, handleKey } from '../contract/handles.ts'
import { markdownSpans } from './markdown.ts'

export interface Mentions {
  /** The keys of the known handles that were named, once each, in order. */
  known: string[]
  unknown: string[]
}

/** A URL ends at the first character that isn't ASCII punctuation or a letter, so Chinese prose can follow it. */
const URL_PATTERN = /\b(?:https?:\/\/|www\.)[^\s<>，。、；：！？（）]+|\]\([^\s)]*\)/gu
/** A `#` that continues an ASCII word or path, as in `C#`, `page.html#top` or `&#39;`, is no mention. */
const CANDIDATE = new RegExp(`(?<![A-Za-z0-9_&/#\\\\])#(${HANDLE_CHARACTER}+)`, 'uy')
const ASCII_WORD = /^[a-z0-9_]$/
const COLOUR_OR_NUMBER = /^(?:\d|[0-9a-f]{6}$|([a-f])\1\1$)/

/** Finds the `#handle`s in a human's message. `keys` are the handles that can be named, as `handleKey` gives them. */
export function findMentions(text: string, keys: readonly string[]): Mentions {
  const known = new Set<string>()
  const unknown = new Set<string>()
  if (!/[#＃]/.test(text)) return { known: [], unknown: [] }
  const prose = withoutCode(text).replace(URL_PATTERN, ' ').normalize('NFKC')
  const longestFirst = keys.toSorted((a, b) => b.length - a.length)
  let previousEnd = -1
  for (let at = prose.indexOf('#'); at >= 0; at = prose.indexOf('#', at + 1)) {
    // `#dev#qa`: the letter before the second `#` belongs to a mention, not to a word.
    const from = at === previousEnd ? at : Math.max(0, at - 1)
    CANDIDATE.lastIndex = at - from
    const word = CANDIDATE.exec(prose.slice(from, at + 2 * HANDLE_LENGTH_MAX + 3))?.[1]
    if (word === undefined) continue
    const typed = handleKey(word)
    const key = longestFirst.find((candidate) => startsWithHandle(typed, candidate))
    if (key !== undefined) {
      known.add(key)
      previousEnd = at + 1 + key.length
    } else if (!COLOUR_OR_NUMBER.test(typed)) unknown.add(word)
  }
  return { known: [...known], unknown: [...unknown] }
}

function startsWithHandle(typed: string, key: string): boolean {
  if (!typed.startsWith(key)) return false
  const following = typed
    .slice(key.length)
    .replace(/^-(?=\w)/, '')
    .charAt(0)
  return !(ASCII_WORD.test(key.at(-1) ?? '') && ASCII_WORD.test(following))
}

function withoutCode(text: string): string {
  if (!/`|~~~|^(?: {4}|\t)/m.test(text)) return text
  let prose = ''
  let position = 0
  for (const { start, end } of markdownSpans(text, ['code', 'inlineCode'])) {
    prose += `${text.slice(position, start)} `
    position = end
  }
  return prose + text.slice(position)
}
