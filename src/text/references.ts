// What `@` puts in a message: DSH's `@[title](dsh-session:…)` for a session, and `@path` for a file.

const SESSION = String.raw`@\[((?:\\.|[^\\\]]){0,400})\]\(dsh-session:[\w-]+\)`
const ROOT = String.raw`(?:/|[A-Za-z]:[\\/])`
const FULL_PATH = String.raw`(?<!\S)@(?:"(${ROOT}[^"\n]{1,4096})"|(${ROOT}\S+))`
const SESSIONS = new RegExp(SESSION, 'g')
const REFERENCES = new RegExp(`${SESSION}|${FULL_PATH}`, 'g')

export interface Piece {
  text: string
  /** Set on a reference, whose `text` is then a session's title or a file's name. */
  refersTo?: { kind: 'session' } | { kind: 'file'; path: string }
}

const unescaped = (title: string): string => title.replace(/\\(.)/g, '$1')

/** `text` with each session under its title. */
export function withTitles(text: string): string {
  return text.replace(SESSIONS, (_, title: string) => `@${unescaped(title)}`)
}

export function withoutSessions(text: string): string {
  return text.replace(SESSIONS, ' ')
}

/** Splits `text` at the references that are too long to read as they are written. */
export function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = []
  let position = 0
  for (const match of text.matchAll(REFERENCES)) {
    const [whole, title, quoted, path = quoted ?? ''] = match
    pieces.push(
      { text: text.slice(position, match.index) },
      title === undefined
        ? { text: path.split(/[\\/]/).findLast(Boolean) ?? path, refersTo: { kind: 'file', path } }
        : { text: unescaped(title), refersTo: { kind: 'session' } },
    )
    position = match.index + whole.length
  }
  return [...pieces, { text: text.slice(position) }]
}

export function fileReference(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`
}

/** Matches any of `words`, the longest first, except at the start of a longer word or path. */
export function anyOf(words: string[], flags = ''): RegExp {
  const escaped = words
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'))
  return new RegExp(String.raw`(${escaped.join('|') || '(?!)'})(?!(?<=\w)(?:[\w/-]|\.\w))`, `g${flags}`)
}
