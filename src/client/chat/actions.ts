import type { Activity, Chat } from '../../contract/agents.ts'
import type { Group } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { openSession, useCurrent } from '../host/bridge.ts'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { attempt, confirmFirst, toast } from '../ui/overlays.tsx'

export async function show(opening: Promise<{ sessionId: string }>): Promise<void> {
  await openSession((await opening).sessionId)
}

const starting = new Map<string, Promise<void>>()

/** Asking again before the chat has opened makes no second one. */
export function startChat(agentId: string): Promise<void> {
  const started =
    starting.get(agentId) ?? show(call('chat.create', { agentId })).finally(() => starting.delete(agentId))
  starting.set(agentId, started)
  return started
}

export function openChat(chatId: string): Promise<void> {
  return showAgain(
    ({ id }) => id === chatId,
    () => call('chat.open', { chatId }),
  )
}

export function openControlChat({ id: groupId, leadId }: Group): Promise<void> {
  return showAgain(
    (chat) => chat.groupId === groupId && chat.agentId === leadId,
    () => call('group.conversation', { groupId }),
  )
}

/** A chat that can't be brought up to date can still be read. */
async function showAgain(isMeant: (chat: Chat) => boolean, open: () => Promise<{ sessionId: string }>): Promise<void> {
  // The page's own list may not know yet of an edit that was just saved.
  const chat = (await call('chat.list', {})).chats.find(isMeant)
  // Its draft is in the session that it has had so far. Once that shows, the chat moves on and takes the draft along.
  if (chat?.outdated) return openSession(chat.sessionId)
  try {
    await show(open())
  } catch (error) {
    if (chat) await openSession(chat.sessionId)
    throw error
  }
}

export function titleOf(chat: Chat): string {
  if (chat.groupId) return t(`Control: ${chat.title}`, `控制：${chat.title}`)
  return chat.title || t('New chat', '新私聊')
}

export function archiveChat(chat: Chat & { activity: Activity }): void {
  const setArchived = (archived: boolean): Promise<null> => call('chat.update', { chatId: chat.id, archived })
  const run = async (): Promise<void> => {
    await setArchived(true)
    toast(t(`Archived "${titleOf(chat)}".`, `已归档“${titleOf(chat)}”。`), () => setArchived(false))
  }
  if (chat.activity === 'idle') return attempt(run())
  confirmFirst({
    title: t('Archive this chat?', '归档此私聊？'),
    text: t('It is running, and will be stopped.', '它正在运行，归档会将其停止。'),
    action: t('Stop and archive', '停止并归档'),
    run,
  })
}

export function confirmDeleteChat(chat: Chat): void {
  confirmFirst({
    title: t(`Delete "${titleOf(chat)}"?`, `删除“${titleOf(chat)}”？`),
    text: t(
      "It stops and leaves every list, and that can't be undone. The files that it made stay, and so does DSH's log of it on disk.",
      '它会停止并从所有列表中移除，此操作无法撤销。它生成的文件和 DSH 磁盘上的日志会保留。',
    ),
    action: t('Delete', '删除'),
    async run() {
      await call('chat.delete', { chatId: chat.id })
      if (useCurrent.getState().sessionId === chat.sessionId) go({ name: 'home' })
    },
  })
}
