import type { About, Author, Message } from '../../contract/groups.ts'
import { clip } from '../../text/clip.ts'
import { mentionOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'
import { uploadPath } from '../files/uploads.ts'
import { messages } from '../groups/messages.ts'

/** Every line is marked, whichever character broke it, so that none can pass for a heading of Cohort's. */
export function quote(text: string): string {
  return text
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => `> ${line}`)
    .join('\n')
}

export function oneLine(text: string): string {
  return text.replace(/[\s\u0085]+/g, ' ').trim()
}

/** A reply brings the message that it answers, which the reader may never have seen. */
export function quoteMessage(team: Context, message: Message, length: number): string {
  const answered = messages.find(team, message.replyTo?.messageId ?? null)
  const own = quoteAlone(team, message, length)
  return answered ? `${own}\nThat is in reply to ${quoteAlone(team, answered, Math.floor(length / 3))}` : own
}

function quoteAlone(
  team: Context,
  { id, author, about, text, unfinished, leftOut, attachments }: Message,
  length: number,
): string {
  if (leftOut) return `[${id}] ${nameOf(team, author)}: (the human has left this message out)`
  const files = attachments.map((file) => `\nAttached file: ${uploadPath(team.config.dataRoot, file)}`)
  return `[${id}] ${nameOf(team, author)}${describeAbout(team, about)}${unfinished ? ' (unfinished)' : ''}:\n${quote(clip(text, length))}${files.join('')}`
}

function describeAbout(team: Context, about: About | null): string {
  if (about?.kind === 'task')
    return `, continuing a task of ${mentionOf(team, about.ownerId)} (only what remains is wanted)`
  if (about?.kind === 'handoff') return `, handing off to ${about.agentIds.map((id) => mentionOf(team, id)).join(' ')}`
  return ''
}

function nameOf(team: Context, author: Author): string {
  if (author.kind === 'agent') return mentionOf(team, author.agentId)
  if (author.kind === 'system') return 'Cohort'
  return author.via ? `the human, relayed by ${oneLine(author.via)}` : 'the human'
}
