import type { Chat } from '../../contract/agents.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'
import { groupOf } from '../groups/store.ts'

export const chats = new Table<Chat>({
  name: 'chats',
  noun: 'chat',
  topic: 'chats',
  json: ['overrides'],
  flags: ['pinned', 'archived', 'unread'],
})

export function chatTitle(team: Context, { title, groupId }: Pick<Chat, 'title' | 'groupId'>): string {
  return title || (groupId ? groupOf(team, groupId).title : '')
}

export function insertChat(
  team: Context,
  chat: Pick<Chat, 'id' | 'agentId' | 'sessionId' | 'title' | 'groupId' | 'overrides'>,
): Chat {
  const now = team.clock.now()
  // A negative time puts the newest first in the manual order.
  return chats.insert(team, { ...chat, pinned: false, archived: false, unread: false, position: -now, updatedAt: now })
}
