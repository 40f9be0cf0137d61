// What has to be in the page whichever part of Cohort shows, or none.
import { useEffect, useRef, type ReactNode } from 'react'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { openSession, useCurrent } from '../host/bridge.ts'
import { inLanguage } from '../language.ts'
import { go } from '../navigation.ts'
import { attempt, Overlays, toast } from '../ui/overlays.tsx'

export function Resident(): ReactNode {
  useCurrentChat()
  useBrowserNotifications()
  return <Overlays />
}

/** The chat on show is marked read, and moves to its agent's new configuration as soon as it is idle. */
function useCurrentChat(): void {
  const { sessionId } = useCurrent()
  const described = useRead('session.describe', sessionId ? { sessionId } : null).data
  const agentId = described?.agentId ?? undefined
  useEffect(() => useCurrent.setState({ agentId }), [agentId])

  const chat = useRead('chat.list', described?.chatId ? {} : null).data?.chats.find(
    (each) => each.sessionId === sessionId,
  )
  const dueId = chat && (chat.unread || (chat.outdated && chat.activity === 'idle')) ? chat.id : null
  useEffect(() => {
    if (dueId === null) return
    attempt(
      call('chat.open', { chatId: dueId }).then(async (opened) => {
        if (opened.sessionId !== sessionId && useCurrent.getState().sessionId === sessionId)
          await openSession(opened.sessionId)
      }),
    )
  }, [dueId, sessionId])
}

function useBrowserNotifications(): void {
  const { data } = useRead('notification.list', {})
  const seen = useRef<number | null>(null)
  useEffect(() => {
    if (!data) return
    const fresh = data.notifications.filter(({ id }) => id > (seen.current ?? Infinity))
    seen.current = data.cursor
    // A group shows its own failures in its chat. Others have no such place.
    const failure = fresh.findLast(({ kind, groupId }) => kind === 'failure' && groupId === null)
    if (failure) toast(inLanguage(failure.text))
    if (document.hasFocus() || !('Notification' in window) || Notification.permission !== 'granted') return
    for (const { id, text, groupId } of fresh) {
      // The tag makes one notification of every tab's.
      new Notification('Cohort', { body: inLanguage(text), tag: `cohort-${id}` }).addEventListener('click', () => {
        window.focus()
        go(groupId ? { name: 'group', groupId } : { name: 'home' })
      })
    }
  }, [data])
}
