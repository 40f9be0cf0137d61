import { TextDecoder } from '@exodus/bytes/encoding.js'
import sniffEncoding from 'html-encoding-sniffer'
import { compile, type FormatCallback } from 'html-to-text'
import { invalid } from '../contract/errors.ts'
import type { Reading } from './reading.ts'

/** The library's own tables are padded to line up, which makes a page that is laid out with one unreadable. */
const cell: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder)
  builder.addInline(' | ')
}

const toText = compile({
  wordwrap: false,
  limits: { maxInputLength: undefined },
  formatters: { cell },
  selectors: [
    { selector: 'a', options: { ignoreHref: true } },
    ...['img', 'svg', 'template', 'script', 'style'].map((selector) => ({ selector, format: 'skip' })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    ...['title', 'tr', 'caption', 'dt', 'dd', 'figcaption', 'summary', 'option', 'address'].map((selector) => ({
      selector,
      format: 'block',
      options: { leadingLineBreaks: 1, trailingLineBreaks: 1 },
    })),
    ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
  ],
  baseElements: { selectors: [] },
})

/** A page names its own encoding, as it does to a browser. */
export function readHtml(bytes: Uint8Array, name: string): Reading {
  const encoding = sniffEncoding(bytes, { defaultEncoding: 'UTF-8' })
  let html: string
  try {
    html = new TextDecoder(encoding, { fatal: true }).decode(bytes)
    if (html.includes('\0')) throw new Error('It is binary.')
  } catch {
    throw invalid(
      `"${name}" is not valid ${encoding}, and names no other encoding. Save it as UTF-8.`,
      `“${name}”不是有效的 ${encoding}，也没有声明其他编码。请另存为 UTF-8。`,
    )
  }
  const text = toText(html.replace(/\r\n?/g, '\n'))
    .replace(/ ?\|$/gm, '')
    .replace(/\n{3,}/g, '\n\n')
  if (text.trim() === '')
    throw invalid(
      `"${name}" has no text. What its scripts would show isn't read.`,
      `“${name}”中没有文字，由脚本生成的内容不会被读取。`,
    )
  return { parts: [{ label: null, text }], warning: null }
}
