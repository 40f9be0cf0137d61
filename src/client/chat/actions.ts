import type { Activity, Chat } from '../../contract/agents.ts'
import { call } from '../api/call.ts'
import { openSession } from '../host/bridge.ts'
import { t } from '../language.ts'
import { attempt, confirmFirst, toast } from '../ui/overlays.tsx'

export async function show(opening: Promise<{ sessionId: string }>): Promise<void> {
  await openSession((await opening).sessionId)
}

export function startChat(agentId: string): Promise<void> {
  return show(call('chat.create', { agentId }))
}

/** A chat that can't be brought up to date can still be read. */
export async function openChat({ id, sessionId }: Chat): Promise<void> {
  try {
    await show(call('chat.open', { chatId: id }))
  } catch (error) {
    await openSession(sessionId)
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
