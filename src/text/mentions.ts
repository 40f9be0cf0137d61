import { HANDLE_CHARACTER, HANDLE_LENGTH_MAX, handleKey } from '../contract/handles.ts'
import { splitAtCode } from './markdown.ts'
import { withoutSessions } from './references.ts'

export interface Mentions {
  /** The keys of the known handles that were named, once each, in order. */
  known: string[]
  unknown: string[]
}

/** A URL ends at the first character that isn't ASCII punctuation or a letter, so Chinese prose can follow it. */
const URL_PATTERN = /\b(?:https?:\/\/|www\.)[^\s<>，。、；：！？（）]+|\]\([^\s()]*\)/gu
const WORD = new RegExp(`${HANDLE_CHARACTER}{1,${2 * HANDLE_LENGTH_MAX}}`, 'uy')
/** A `#` that continues an ASCII word or path, as in `C#`, `page.html#top` or `&#39;`, is no mention. */
const CONTINUED = /[\w&/#\\]$/
/** But Chinese is written without spaces, so a Chinese handle may follow a plain word: `看一下PR#小王`. */
const PLAIN_WORD = /(?<![\w&/#\\.])(?![cf]$)\w+$/i
const LOOK_BACK = 64
/** Stands for `all`, unless it is somebody's handle. */
export const EVERYONE_ZH = '所有人'
const ASCII_WORD = /^[a-z0-9_]$/
const COLOUR_OR_NUMBER = /^(?:\d|[0-9a-f]{6}$|([a-f])\1\1$)/

/** Finds the `#handle`s in a human's message. `keys` are the handles that can be named, as `handleKey` gives them. */
export function findMentions(text: string, keys: readonly string[]): Mentions {
  const known = new Set<string>()
  const unknown = new Set<string>()
  if (!/[#＃]/.test(text)) return { known: [], unknown: [] }
  const prose = withoutCode(withoutSessions(text)).replace(URL_PATTERN, ' ').normalize('NFKC')
  const longestFirst = [...keys, ...(keys.includes('all') ? [EVERYONE_ZH] : [])].toSorted((a, b) => b.length - a.length)
  // `#dev#qa`: the letter before the second `#` belongs to a mention, not to a word.
  let previousEnd = 0
  for (let at = prose.indexOf('#'); at >= 0; at = prose.indexOf('#', at + 1)) {
    WORD.lastIndex = at + 1
    const word = WORD.exec(prose)?.[0]
    const before = prose.slice(Math.max(previousEnd, at - LOOK_BACK), at)
    if (word === undefined || !mayMention(before, word)) continue
    const typed = handleKey(word)
    const key = longestFirst.find((candidate) => startsWithHandle(typed, candidate))
    if (key !== undefined) {
      known.add(keys.includes(key) ? key : 'all')
      previousEnd = at + 1 + key.length
    } else if (!CONTINUED.test(before) && !COLOUR_OR_NUMBER.test(typed)) unknown.add(word)
  }
  return { known: [...known], unknown: [...unknown] }
}

/** Whether a `#` between `before` and `word` can begin a mention. */
export function mayMention(before: string, word: string): boolean {
  return !CONTINUED.test(before) || (PLAIN_WORD.test(before) && /^\P{ASCII}/u.test(word))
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
  return splitAtCode(text)
    .map((piece) => (piece.code ? ' ' : piece.text))
    .join('')
}
