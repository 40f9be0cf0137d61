import type { DocumentText } from '../../knowledge/protocol.ts'

/** Where places are lines, the warning comes last, so that it moves none of them. */
export function withWarning({ text, from, warning }: DocumentText): string {
  if (!warning) return text
  return from?.startsWith('lines') ? `${text}[${warning.en}]\n` : `[${warning.en}]\n${text}`
}
