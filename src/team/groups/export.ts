import type { Message } from '../../contract/groups.ts'
import { splitAtCode } from '../../text/markdown.ts'
import { withTitles } from '../../text/references.ts'
import { agentOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'
import { preferencesOf } from '../base/preferences.ts'
import { pageOfMessages } from './messages.ts'
import { groupOf } from './store.ts'

export type ExportFormat = 'markdown' | 'json'

/** A `<` that may open HTML, or an escaped character, which is passed over. A link in angle brackets is no HTML. */
const OPENING = /\\.|<(?!https?:\/\/)(?=[a-z/!?])/gi

/** A group's whole history, a page at a time, so that its length doesn't matter. */
export function* exportGroup(team: Context, groupId: string, format: ExportFormat): Generator<string> {
  const { id, title, purpose } = groupOf(team, groupId)
  const json = format === 'json'
  yield json ? `{"group":${JSON.stringify({ id, title, purpose })},"messages":[` : `# ${plain(title)}\n`
  let after = 0
  for (
    let page;
    (page = pageOfMessages(team, groupId, { after, limit: 500 })).length > 0;
    after = page.at(-1)?.id ?? after
  ) {
    const entries = page.map((message) => (json ? asJson(team, message) : asMarkdown(team, message)))
    yield (json && after > 0 ? ',' : '') + entries.join(json ? ',' : '')
  }
  if (json) yield '\n]}\n'
}

function nameOf(team: Context, { author }: Message): string {
  if (author.kind === 'agent') return agentOf(team, author.agentId).name
  return author.kind === 'system' ? 'Cohort' : preferencesOf(team).nickname + (author.via ? ` (${author.via})` : '')
}

function asJson(team: Context, message: Message): string {
  const { id, author, text, unfinished, attachments, replyTo, createdAt } = message
  const at = new Date(createdAt).toISOString()
  return `\n${JSON.stringify({ id, author: { ...author, name: nameOf(team, message) }, text, unfinished, attachments, replyTo: replyTo?.messageId, at })}`
}

/** Quoted, so that no message can pose as the heading of another; `<` is escaped, so that none is HTML. */
function asMarkdown(team: Context, message: Message): string {
  const heading = `## ${plain(nameOf(team, message))}, ${new Date(message.createdAt).toISOString()}`
  const lines = [
    ...withoutHtml(withTitles(message.text)).split(/\r\n?|\n/),
    ...message.attachments.map((file) => `Attached: ${plain(file.name)}`),
  ]
  return `\n${heading}${message.unfinished ? ' (unfinished)' : ''}\n\n${lines.map((line) => `> ${line}\n`).join('')}`
}

function withoutHtml(text: string): string {
  if (!text.includes('<')) return text
  return splitAtCode(text)
    .map((piece) =>
      piece.code ? piece.text : piece.text.replace(OPENING, (found) => (found === '<' ? '&lt;' : found)),
    )
    .join('')
}

function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>]/g, '\\$&')
}
