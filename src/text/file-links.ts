// DSH 0.2 tells models to name files in Markdown links, but only inline code can be made to open one.
import markdownIt from 'markdown-it'
import { readCitation } from './citations.ts'
import { splitAtCode } from './markdown.ts'

const LINK = /(?<![!\\])\[([^[\]\n]{0,500})\]\((<[^<>\n]{1,500}>|(?:[^()\n]|\([^()\n]{0,50}\)){1,500})\)/dg
/** A drive letter is no scheme. */
const NOT_A_PATH = /^(?:[a-z][a-z0-9+-]+:|\/\/|#|www\.)|`/i
const urls = markdownIt('zero')

/** `text` with each link to a file written as a citation in backticks. A label that says more stays before it. */
export function withLinksAsCitations(text: string): string {
  if (!text.includes('](')) return text
  // A label may be code, but code holds no link.
  const masked = splitAtCode(text)
    .map((piece) => (piece.code ? piece.text.replace(/[[\]()]/g, '_') : piece.text))
    .join('')
  let result = ''
  let position = 0
  for (const { 0: link, index, indices } of masked.matchAll(LINK)) {
    const [label = '', target = ''] = [1, 2].map((group) => text.slice(...(indices?.[group] ?? [])))
    const citation = citationOf(label, target)
    if (citation === null) continue
    result += text.slice(position, index) + citation
    position = index + link.length
  }
  return result + text.slice(position)
}

function citationOf(label: string, written: string): string | null {
  const target = urls.normalizeLinkText(written.replace(/^<(.*)>$/, '$1').replace(/^file:\/\/(?:\/(?=[a-z]:))?/i, ''))
  const { path, place } = readCitation(target)
  if (NOT_A_PATH.test(target) || !/\.\w{1,10}$/.test(path)) return null
  const name = path.split(/[\\/]/).at(-1) ?? path
  const words = label.replaceAll('`', '').trim()
  const named = readCitation(words)
  const repeatsName = named.path.endsWith(name)
  // The place is often in the label alone. A bare number there is a footnote's.
  const fromLabel = repeatsName ? target + words.slice(named.path.length) : `${target}, ${words}`
  if (!place && /\D/.test(words) && readCitation(fromLabel).place) return `\`${fromLabel}\``
  return repeatsName || words === '' ? `\`${target}\`` : `${label} (\`${target}\`)`
}
