// Markdown in time that grows no faster than the text, however it nests.
import markdownIt, { type MarkdownIt, type StateBlock, type Token } from 'markdown-it'

/** Levels of quotes, lists and items. What lies deeper is read as a paragraph. */
const DEPTH_MAX = 40
/** A quote looks ahead over every line without a `>`, and the next quote over the same lines again. */
const LOOKS_AHEAD_MAX = 2000

/** What DSH's renderer takes in a fraction of a second. Its time grows with the square of the marks. */
const RENDERED = { characters: 100_000, blocks: 2500, marksInBlock: 1500, marks: 12_000 }

interface Reading {
  [key: string | symbol]: unknown
  looksAhead: number
  /** A bound was reached, so another parser may read the text otherwise. */
  isTangled: boolean
}

export interface Piece {
  text: string
  /** Null for prose. */
  code: 'block' | 'span' | null
}

function boundedParser(html: boolean): MarkdownIt {
  const parser = markdownIt('commonmark', { html, maxNesting: DEPTH_MAX + 3 })
  const paragraph = parser.block.ruler.getRules('').at(-1)
  const bound = (state: StateBlock, line: number, end: number, endsQuote: boolean): boolean => {
    const reading = state.env as Reading
    if (endsQuote ? ++reading.looksAhead <= LOOKS_AHEAD_MAX : state.level < DEPTH_MAX) return false
    reading.isTangled = true
    return endsQuote || Boolean(paragraph?.(state, line, end, false))
  }
  parser.block.ruler.before('code', 'bound', bound, { alt: ['blockquote'] })
  return parser
}

const asRendered = boundedParser(true)
const withHtmlAsText = boundedParser(false)

/** Notes in its `env` where each code span lies, which tokens don't say. */
const spanFinder = markdownIt('zero').enable(['backticks'])
const backticks = spanFinder.inline.ruler.getRules('').at(-1)
spanFinder.enable(['escape', 'link', 'autolink']).inline.ruler.at('backticks', (state, silent) => {
  const start = state.pos
  const count = state.tokens.length
  if (!backticks?.(state, silent)) return false
  if (state.tokens.length > count) (state.env.spans as number[][]).push([start, state.pos])
  return true
})

function blocksOf(text: string, parser: MarkdownIt): { tokens: Token[]; isTangled: boolean } {
  const reading: Reading = { looksAhead: 0, isTangled: false }
  const tokens: Token[] = []
  parser.block.parse(text.replace(/\r\n?/g, '\n'), parser, reading, tokens)
  return { tokens, isTangled: reading.isTangled }
}

/** All of `text`, split into prose and code. */
export function splitAtCode(text: string, parser = withHtmlAsText): Piece[] {
  if (!/`|~~~| {4}|\t/.test(text)) return [{ text, code: null }]
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)]
  const pieces: Piece[] = []
  let position = 0
  const add = (code: Piece['code'], start: number, end: number): void => {
    pieces.push({ text: text.slice(position, start), code: null }, { text: text.slice(start, end), code })
    position = end
  }
  for (const { type, map, content } of blocksOf(text, parser).tokens) {
    const isCode = type === 'fence' || type === 'code_block'
    if (!map || !(isCode || (type === 'inline' && content.includes('`')))) continue
    const [start = text.length, end = text.length] = map.map((line) => lineStarts[line])
    const spans: [number, number][] = []
    if (isCode) add('block', start, end)
    else spanFinder.inline.parse(text.slice(start, end), spanFinder, { spans }, [])
    for (const [from, to] of spans) add('span', start + from, start + to)
  }
  return [...pieces, { text: text.slice(position), code: null }]
}

/** The words of `text` without its Markdown marks, each block on a new line. */
export function plainText(text: string): string {
  const wordsOf = ({ type, content, children }: Token): string =>
    children?.map(wordsOf).join('') ?? (type.endsWith('break') ? '\n' : content)
  return asRendered
    .parse(text, { looksAhead: 0 })
    .flatMap((token) => wordsOf(token).trimEnd() || [])
    .join('\n')
}

/** Whether DSH's renderer would hold up the page with `text`, or overflow its stack. */
export function isTooHeavyToRender(text: string): boolean {
  if (text.length > RENDERED.characters) return true
  const { tokens, isTangled } = blocksOf(text, asRendered)
  const blocks = tokens.filter(({ type }) => type === 'list_item_open' || type === 'blockquote_open').length
  const marks = tokens.map(({ type, content }) => (type === 'inline' ? content : ''))
  const nestable = marks.map((content) => content.match(/[*_~[]/g)?.length ?? 0)
  return (
    isTangled ||
    blocks > RENDERED.blocks ||
    nestable.some((count) => count > RENDERED.marksInBlock) ||
    (marks.join('').match(/[*_~[`|$<]/g)?.length ?? 0) > RENDERED.marks
  )
}

/**
 * `text` with every image turned into a link, by a zero-width space after its `!`. Code blocks are left as they are,
 * unless the text has maths, inside which a renderer that knows maths would see no fence.
 */
export function withoutImages(text: string): string {
  if (!text.includes('![')) return text
  const pieces = /\$\$|\\\[|\[\^/.test(text) ? [{ text, code: null }] : splitAtCode(text, asRendered)
  return pieces.map((piece) => (piece.code === 'block' ? piece.text : piece.text.replaceAll('![', '!\u200b['))).join('')
}
