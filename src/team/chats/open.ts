import type { Agent, Chat } from '../../contract/agents.ts'
import { CohortError } from '../../contract/errors.ts'
import { agentOf } from '../agents/store.ts'
import { chatFolder, fillSeat, isOutdated, openSeat, type Seat } from '../dispatch/seats.ts'
import type { Team } from '../dispatch/team.ts'
import { chats, chatTitle, insertChat } from '../sessions/chats.ts'
import { overridesOf } from '../sessions/overrides.ts'
import { sessionAt, sessions, type Session } from '../sessions/store.ts'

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
  return openChatSeat(team, seatOf(team, chat))
}

/**
 * A message that was sent under an agent's earlier settings, as while the turn before it ran, is answered under the
 * present ones. Gives the session that takes it, or null where this one does, or says why nothing can run.
 */
export async function successorOf(team: Team, sessionId: string): Promise<string | null> {
  const session = sessions.get(team, sessionId)
  const chat = chats.find(team, session.chatId)
  if (chat?.sessionId !== sessionId || chat.archived) return null
  const seat = seatOf(team, chat)
  if (seat.agent.deleted || !seat.agent.enabled || !isOutdated(team, session, seat.agent)) return null
  try {
    return (await openChatSeat(team, { ...seat, betweenTurns: true })).id
  } catch (error) {
    if (error instanceof CohortError) return null
    throw error
  }
}

/** Only a chat's background jobs outlast their turn, and nothing would reach those of a session that was replaced. */
async function openChatSeat(team: Team, seat: Seat): Promise<Session> {
  const former = sessionAt(team, seat.key)
  try {
    return await openSeat(team, seat)
  } finally {
    if (former && sessions.get(team, former.id).state === 'retired') await team.host.stopJobs(former.id)
  }
}

function seatOf(team: Team, chat: Pick<Chat, 'id' | 'agentId' | 'title' | 'groupId'>): Seat {
  const agent = agentOf(team, chat.agentId)
  return {
    key: `chat:${chat.id}`,
    kind: chat.groupId ? 'control' : 'chat',
    agent,
    cwd: chatFolder(team, agent, chat.groupId),
    // A session that has a title costs no model call to name.
    title: chatTitle(team, chat) || agent.name,
    groupId: chat.groupId ?? undefined,
    chatId: chat.id,
  }
}
