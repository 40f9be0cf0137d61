import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { invalid } from '../contract/errors.ts'

/** The text of a file in UTF-8, or in UTF-16 with a byte-order mark. Anything else is refused by name, never garbled. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const text = legacyHookDecode(bytes)
  if (text.includes('\0') || text.includes('\uFFFD')) {
    throw invalid(
      `"${name}" is not readable as text. If it is text, save it as UTF-8.`,
      `“${name}”无法作为文本读取。如果它是文本，请另存为 UTF-8。`,
    )
  }
  return text
}
