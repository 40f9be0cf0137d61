import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { invalid } from '../contract/errors.ts'

/**
 * The text of a file in UTF-8, or in UTF-16 with a byte-order mark. Anything else is refused by name, never garbled:
 * GBK can't be told from Big5 or Shift JIS without guessing.
 */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes)
    if (!text.includes('\0')) return text
  } catch {}
  throw invalid(
    `"${name}" is not readable as text. If it is text in GBK or another encoding, save it as UTF-8 (in Excel, "CSV UTF-8").`,
    `“${name}”无法作为文本读取。如果它是 GBK（ANSI）等编码的文本，请另存为 UTF-8（Excel 中选“CSV UTF-8”）。`,
  )
}
