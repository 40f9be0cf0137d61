/**
 * Full-text search for SQLite's FTS5 that works for Chinese as well as English. The `unicode61` tokenizer takes a
 * whole run of Chinese for one word, so such runs are indexed and queried as overlapping pairs of characters.
 */

const UNSPACED = String.raw`[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]&&[\p{L}\p{N}]]`
const UNSPACED_RUN = new RegExp(`${UNSPACED}+`, 'gv')
const WORD = new RegExp(String.raw`(?<unspaced>${UNSPACED}+)|[[\p{L}\p{N}\p{M}]--${UNSPACED}]+`, 'gv')

/** A pasted page makes a poor query and a slow one, so only its start counts. */
const TERMS_MAX = 64

interface Word {
  text: string
  unspaced: boolean
}

/** What to store in an FTS5 column for `text`. Keep the original elsewhere: this is not for display. */
export function indexText(text: string): string {
  // The run's last character is added alone, so that every character starts a token and a prefix query finds it.
  return fold(text).replace(UNSPACED_RUN, (run) => ` ${[...pairs(run), [...run].at(-1)].join(' ')} `)
}

/**
 * A MATCH expression for what someone typed, or null when it holds no letter or digit. Quotes, punctuation and FTS5's
 * operators are plain text. `all` requires every word, a run of Chinese as a whole; `starts` is the same for
 * words that may be half typed; `any` takes any word or pair.
 */
export function matchQuery(query: string, mode: 'all' | 'starts' | 'any'): string | null {
  const phrases = words(query).flatMap((word) => {
    const tokens = word.unspaced ? pairs(word.text) : [word.text]
    if (tokens.length === 0 || (mode === 'starts' && !word.unspaced)) return [`"${word.text}"*`]
    return mode !== 'any' ? [`"${tokens.slice(0, TERMS_MAX).join(' ')}"`] : tokens.map((token) => `"${token}"`)
  })
  return [...new Set(phrases)].slice(0, TERMS_MAX).join(mode === 'any' ? ' OR ' : ' AND ') || null
}

/** The distinct words and Chinese pairs of `text`, in order, as the index sees them. */
export function searchTerms(text: string): string[] {
  const terms = words(text).flatMap((word) =>
    word.unspaced && [...word.text].length > 1 ? pairs(word.text) : [word.text],
  )
  return [...new Set(terms)]
}

/** About `length` characters of `text` on one line, from where most of `query` occurs; `…` marks each cut. */
export function excerpt(text: string, query: string, length = 160): string {
  const line = text.replace(/\s+/g, ' ').trim()
  if (line.length <= length) return line
  const lead = Math.floor(length / 4)
  const found = densestMatch(line, searchTerms(query).slice(0, TERMS_MAX), length - lead)
  const start = Math.max(0, Math.min(found - lead, line.length - length))
  const end = start + length
  const whole = line.slice(start, end).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, '')
  return `${start > 0 ? '…' : ''}${whole.trim()}${end < line.length ? '…' : ''}`
}

/** The offset of the match that has the most distinct terms within `span` characters after it. */
function densestMatch(line: string, terms: string[], span: number): number {
  // Folded one character at a time and kept at its length, so that offsets still point into `line`.
  const folded = line.replace(/[^ -@a-z]/gu, (character) => {
    const plain = fold(character)
    return plain.length === character.length ? plain : character
  })
  let best = { offset: 0, score: 0 }
  for (const term of terms) {
    let offset = folded.indexOf(term)
    for (let tried = 0; offset >= 0 && tried < 32; tried++) {
      const window = folded.slice(offset, offset + span)
      const score = terms.reduce((sum, other) => sum + (window.includes(other) ? other.length : 0), 0)
      if (score > best.score) best = { offset, score }
      offset = folded.indexOf(term, offset + term.length)
    }
  }
  return best.offset
}

function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase()
}

function words(text: string): Word[] {
  return Array.from(fold(text).matchAll(WORD), (match) => ({
    text: match[0],
    unspaced: match.groups?.unspaced !== undefined,
  }))
}

function pairs(run: string): string[] {
  const characters = [...run]
  return characters.slice(1).map((character, index) => `${characters[index]}${character}`)
}
