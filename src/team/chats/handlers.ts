import type { Agent } from '../../contract/agents.ts'
import { refused } from '../../contract/errors.ts'
import { agentOf, enabledAgent } from '../agents/store.ts'
import { stopTurns } from '../dispatch/cancel.ts'
import { waitOfChat } from '../dispatch/drive.ts'
import { GO_ON } from '../dispatch/retry.ts'
import { chatFolder, isOutdated, requireSoundPreset } from '../dispatch/seats.ts'
import type { Call, Handlers, Team } from '../dispatch/team.ts'
import { requireWorkspace } from '../files/workspace.ts'
import { groupOf } from '../groups/store.ts'
import { chats, chatTitle } from '../sessions/chats.ts'
import { failedSessions, noteLastTurn } from '../sessions/failures.ts'
import { sessions } from '../sessions/store.ts'
import { createChat, openChat, type NewChat } from './open.ts'

export const chatHandlers = {
  'chat.list'({ team }, { agentId, includeDeleted = false }) {
    const waiting = new Set(Array.from(team.prompts.values(), (prompt) => prompt.sessionId))
    const rows = chats.where(
      team,
      'agentId IN (SELECT id FROM agents WHERE (? OR NOT deleted) AND id = coalesce(?, id)) ORDER BY position',
      Number(includeDeleted),
      agentId ?? null,
    )
    return {
      chats: rows.map((chat) => ({
        ...chat,
        title: chatTitle(team, chat),
        activity: waiting.has(chat.sessionId)
          ? 'waiting'
          : waitOfChat(team, chat.id)
            ? 'queued'
            : team.turns.has(chat.sessionId)
              ? 'running'
              : 'idle',
        outdated: isOutdated(team, sessions.get(team, chat.sessionId), agentOf(team, chat.agentId)),
        ...(agentOf(team, chat.agentId).deleted && { archived: true, unread: false, outdated: false }),
      })),
    }
  },
  'chat.create': { prepare: (call, { agentId }) => prepareChat(call, enabledAgent(call.team, agentId), {}), finish },
  'chat.open': {
    prepare:
      async ({ team }, { chatId }) =>
      () =>
        markRead(team, chatId),
    finish,
  },
  'chat.fork': {
    finish,
    prepare(call, { chatId }) {
      const chat = chats.get(call.team, chatId)
      const { agentId, sessionId, groupId } = chat
      const title = chatTitle(call.team, chat)
      if (call.team.turns.has(sessionId))
        throw refused('Wait for the chat to finish, then fork it.', '请等私聊运行结束后再分叉。')
      const forkOf = sessions.get(call.team, sessionId)
      return prepareChat(call, enabledAgent(call.team, agentId), {
        title: title && `${title} (2)`,
        groupId: groupId ?? undefined,
        forkOf,
      })
    },
  },
  'chat.retry'({ team, after }, { chatId }) {
    const chat = chats.get(team, chatId)
    if (team.turns.has(chat.sessionId) || !failedSessions.find(team, chat.sessionId)?.fault)
      throw refused("This chat's last turn did not fail at its provider.", '此私聊的上一轮并未因服务商出错而失败。')
    noteLastTurn(team, chat.sessionId, false)
    after(async () => {
      const { id } = await openChat(team, chat)
      await team.host.deliver(id, { id: team.newId('retry'), text: GO_ON }, 'turn', team.closing)
    })
  },
  'chat.update'(call, { chatId, ...patch }) {
    const { team } = call
    const { sessionId } = chats.update(team, chatId, patch)
    const { title } = patch
    if (title) call.after(async () => team.host.rename(sessionId, title))
    if (patch.archived) call.after(() => stopChat(team, chatId, sessionId))
  },
  'chat.delete'(call, { chatId }) {
    const { team } = call
    const { sessionId } = chats.get(team, chatId)
    chats.remove(team, 'id = ?', chatId)
    for (const { id } of sessions.where(team, 'chatId = ?', chatId))
      sessions.update(team, id, { state: 'retired', chatId: null })
    call.after(() => stopChat(team, chatId, sessionId))
  },
  'group.conversation': {
    finish,
    async prepare(call, { groupId }) {
      const { team } = call
      const group = groupOf(team, groupId)
      const existing = (): string | undefined =>
        chats.first(team, 'groupId = ? AND agentId = ?', groupId, group.leadId)?.id
      const chatId = existing()
      if (chatId) return () => markRead(team, chatId)
      return prepareChat(call, enabledAgent(team, group.leadId), { groupId }, existing)
    },
  },
} satisfies Partial<Handlers>

async function prepareChat(
  call: Call,
  agent: Agent,
  wanted: NewChat,
  madeMeanwhile?: () => string | undefined,
): Promise<() => string> {
  const { team } = call
  requireWorkspace(team, chatFolder(team, agent, wanted.groupId ?? null))
  await requireSoundPreset(team, agent)
  return () => madeMeanwhile?.() ?? createChat(team, agent, wanted).id
}

async function stopChat(team: Team, chatId: string, sessionId: string): Promise<void> {
  await stopTurns(team, (turn) => turn.chatId === chatId)
  await team.host.stopJobs(sessionId)
}

function markRead(team: Team, chatId: string): string {
  if (chats.get(team, chatId).unread) chats.update(team, chatId, { unread: false })
  return chatId
}

/** Brings the chat's session to life, so that it can be prompted. */
async function finish(team: Team, chatId: string): Promise<{ id: string; sessionId: string }> {
  const chat = chats.get(team, chatId)
  const { id: sessionId } = await openChat(team, chat)
  // Its group may have been renamed.
  if (chat.groupId) team.host.rename(sessionId, chatTitle(team, chat))
  return { id: chatId, sessionId }
}
