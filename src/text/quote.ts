import type { Message, Quote } from '../contract/groups.ts'
import { headline } from './clip.ts'

export function quoteOf({ id, author, text, attachments }: Message): Quote {
  const words = text || attachments.map(({ name }) => name).join(', ')
  return { messageId: id, author, excerpt: headline(words.replace(/\s+/g, ' '), 120) }
}
