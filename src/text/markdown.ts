import { fromMarkdown } from 'mdast-util-from-markdown'
import { visit } from 'unist-util-visit'

export interface Span {
  start: number
  end: number
}

/** Where the Markdown nodes of the given types lie in `text`, in order. */
export function markdownSpans(text: string, types: string[]): Span[] {
  const spans: Span[] = []
  visit(fromMarkdown(text), types, ({ position }) => {
    spans.push({ start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 })
  })
  return spans
}

/** The words of `text` without its Markdown marks, each block on a new line. */
export function plainText(text: string): string {
  let plain = ''
  visit(fromMarkdown(text), (node) => {
    if (['paragraph', 'heading', 'code', 'break'].includes(node.type)) plain += '\n'
    if ('value' in node) plain += node.value
    else if ('alt' in node) plain += node.alt ?? ''
  })
  return plain.trim()
}

/**
 * `text` with every image turned into a link, by a zero-width space after its `!`. Fenced code is left as it is,
 * unless the text has maths, inside which a renderer that knows maths would see no fence.
 */
export function withoutImages(text: string): string {
  if (!text.includes('![')) return text
  const blocks = /\$\$|\\\[|\[\^/.test(text) ? [] : markdownSpans(text, ['code'])
  return text.replace(/!\[/g, (opening, at: number) =>
    blocks.some(({ start, end }) => start <= at && at < end) ? opening : '!\u200b[',
  )
}
