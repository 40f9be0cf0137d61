import type { Actor } from '../../contract/action.ts'
import type { Author, Message } from '../../contract/groups.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { Table } from '../../store/table.ts'
import { indexText, matchQuery } from '../../text/full-text.ts'
import { withTitles } from '../../text/references.ts'
import type { Context } from '../base/context.ts'
import { groups } from './store.ts'

export const messages = new Table<Message>({
  name: 'messages',
  noun: 'message',
  topic: 'messages',
  json: ['author', 'about', 'attachments', 'replyTo'],
  flags: ['leftOut', 'unfinished'],
})

type NewMessage = Pick<Message, 'groupId' | 'author' | 'text'> & Partial<Omit<Message, 'id'>>

export function postMessage(team: Context, wanted: NewMessage): Message {
  const createdAt = team.clock.now()
  const message = messages.insert(team, {
    workId: null,
    textZh: null,
    about: null,
    unfinished: false,
    leftOut: false,
    dispatchId: null,
    attachments: [],
    replyTo: null,
    createdAt,
    ...wanted,
  })
  if (message.author.kind !== 'system') {
    const words = indexText(
      [withTitles(message.text), message.textZh ?? '', ...message.attachments.map((file) => file.name)].join(' '),
    )
    team.db.run('INSERT INTO messages_text (rowid, words) VALUES (?, ?)', message.id, words)
  }
  groups.update(team, message.groupId, { updatedAt: createdAt, unread: message.author.kind !== 'human' })
  return message
}

/** `place` is a group's id, or whatever names a work's thread, such as a dispatch. */
export function postNotice(
  team: Context,
  place: string | Pick<Message, 'groupId' | 'workId'>,
  { en, zh }: Phrase,
  tone?: 'error',
  about: Message['about'] = null,
): Message {
  const { groupId, workId } = typeof place === 'string' ? { groupId: place, workId: null } : place
  return postMessage(team, {
    groupId,
    workId,
    author: { kind: 'system', ...(tone && { error: true }) },
    text: en,
    textZh: zh,
    about,
  })
}

/** Puts a message into the thread of the work that came of it, unless it is in one already. */
export function adoptMessage(team: Context, messageId: number, workId: string): void {
  if (messages.get(team, messageId).workId === null) messages.update(team, messageId, { workId })
}

interface Page {
  /** Only that work's thread. */
  workId?: string
  before?: number
  after?: number
  limit: number
}

/** Oldest first: the page that follows `after`, or else the latest one below `before`. */
export function pageOfMessages(
  team: Context,
  groupId: string,
  { workId, before = Number.MAX_SAFE_INTEGER, after, limit }: Page,
): Message[] {
  const [scope, ...ids] =
    workId === undefined ? ['groupId = ?', groupId] : ['workId = ? AND +groupId = ?', workId, groupId]
  return after === undefined
    ? messages.where(team, `${scope} AND id < ? ORDER BY id DESC LIMIT ?`, ...ids, before, limit).toReversed()
    : messages.where(team, `${scope} AND id > ? AND id < ? ORDER BY id LIMIT ?`, ...ids, after, before, limit)
}

export function latestMessageId(team: Context, groupId: string): number {
  return pageOfMessages(team, groupId, { limit: 1 })[0]?.id ?? 0
}

/** Newest first, in one group or in all. */
export function searchMessages(team: Context, query: string, groupId: string | null, limit: number): Message[] {
  const match = matchQuery(query, 'starts')
  if (match === null) return []
  const hits = `SELECT hit.rowid FROM messages_text(?) AS hit CROSS JOIN messages AS message ON message.id = hit.rowid
    WHERE message.groupId = coalesce(?, message.groupId) ORDER BY hit.rowid DESC LIMIT ?`
  return messages.where(team, `id IN (${hits}) ORDER BY id DESC`, match, groupId, limit)
}

export function authorFor(actor: Actor): Author {
  if (actor.kind === 'human') return { kind: 'human' }
  if (actor.kind === 'member') throw new Error('A member posts with member.post.')
  if (actor.kind === 'relay') return { kind: 'human', via: `model:${actor.via}` }
  return { kind: 'human', via: `${actor.channel ? 'channel' : 'plugin'}:${actor.name}` }
}
