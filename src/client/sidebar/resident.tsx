// What has to be in the page whichever part of Cohort shows, or none.
import { useEffect, useRef, type ReactNode } from 'react'
import { pageAbout } from '../../contract/address.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { Sheets } from '../files/sheet.tsx'
import { replaceSession, useCurrent } from '../host/bridge.ts'
import { inLanguage } from '../language.ts'
import { go } from '../navigation.ts'
import { attempt, Overlays, toast } from '../ui/overlays.tsx'

export function Resident(): ReactNode {
  useCurrentChat()
  useBrowserNotifications()
  return (
    <>
      <Sheets />
      <Overlays />
    </>
  )
}

/** The chat on show is marked read, moves to its agent's new configuration as soon as it is idle, and is followed there. */
function useCurrentChat(): void {
  const { sessionId } = useCurrent()
  const described = useRead('session.describe', sessionId ? { sessionId } : null).data
  const agentId = described?.agentId ?? undefined
  useEffect(() => useCurrent.setState({ agentId }), [agentId])

  const chat = useRead('chat.list', described?.chatId ? {} : null).data?.chats.find(
    ({ id }) => id === described?.chatId,
  )
  const isLatest = chat !== undefined && chat.sessionId === sessionId
  const dueId = isLatest && (chat.unread || (chat.outdated && chat.activity === 'idle')) ? chat.id : null
  useEffect(() => void (dueId && attempt(call('chat.open', { chatId: dueId }))), [dueId])

  // An earlier session that the human opened to read stays on show.
  const followedId = useRef<string | null>(null)
  const latestId = chat?.sessionId
  useEffect(() => {
    if (sessionId && latestId && !isLatest && followedId.current === sessionId)
      attempt(replaceSession(sessionId, latestId))
    followedId.current = isLatest ? (sessionId ?? null) : null
  }, [sessionId, latestId, isLatest])
}

function useBrowserNotifications(): void {
  const { data } = useRead('notification.list', {})
  const seen = useRef<number | null>(null)
  useEffect(() => {
    if (!data) return
    const fresh = data.notifications.filter(({ id }) => id > (seen.current ?? Infinity))
    seen.current = data.cursor
    // A group shows its own failures in its chat. Others have no such place.
    const failure = fresh.findLast(
      ({ kind, groupId }) => (kind === 'failure' || kind === 'attention') && groupId === null,
    )
    if (failure) toast(inLanguage(failure.text))
    if (document.hasFocus() || !('Notification' in window) || Notification.permission !== 'granted') return
    for (const notification of fresh) {
      const { id, text } = notification
      // The tag makes one notification of every tab's.
      new Notification('Cohort', { body: inLanguage(text), tag: `cohort-${id}` }).addEventListener('click', () => {
        window.focus()
        go(pageAbout(notification))
      })
    }
  }, [data])
}
