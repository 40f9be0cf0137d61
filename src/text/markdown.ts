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
