import type { Agent, Chat } from '../../contract/agents.ts'
import { agentOf } from '../agents/store.ts'
import { chatFolder, fillSeat, openSeat, type Seat } from '../dispatch/seats.ts'
import type { Team } from '../dispatch/team.ts'
import { chats, insertChat } from '../sessions/chats.ts'
import { overridesOf } from '../sessions/overrides.ts'
import type { Session } from '../sessions/store.ts'

export interface NewChat {
  title?: string
  /** Makes it that group's control chat. */
  groupId?: string
  forkOf?: Session
}

/** Records a chat with its first session. `openChat` then brings the session to life. */
export function createChat(team: Team, agent: Agent, { title = '', groupId, forkOf }: NewChat = {}): Chat {
  const chat = { id: team.newId('chat'), agentId: agent.id, title, groupId: groupId ?? null }
  // Its session is made from its overrides, so the chat comes first.
  insertChat(team, { ...chat, sessionId: '', overrides: forkOf ? overridesOf(team, forkOf) : {} })
  return chats.update(team, chat.id, { sessionId: fillSeat(team, seatOf(team, chat), forkOf).id })
}

export function openChat(team: Team, chat: Chat): Promise<Session> {
  return openSeat(team, seatOf(team, chat))
}

function seatOf(team: Team, chat: Pick<Chat, 'id' | 'agentId' | 'title' | 'groupId'>): Seat {
  const agent = agentOf(team, chat.agentId)
  return {
    key: `chat:${chat.id}`,
    kind: chat.groupId ? 'control' : 'chat',
    agent,
    cwd: chatFolder(team, agent, chat.groupId),
    // A session that has a title costs no model call to name.
    title: chat.title || agent.name,
    groupId: chat.groupId ?? undefined,
    chatId: chat.id,
  }
}
