// The one part of Cohort that is always in the page, and so also the home of whatever has to be.
import { Users } from 'lucide-react'
import { useEffect, useRef, type ReactNode } from 'react'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { openSession, useCurrent } from '../host/bridge.ts'
import { inLanguage, t } from '../language.ts'
import { go, place, toggleCohort } from '../navigation.ts'
import { attempt, Overlays, toast } from '../ui/overlays.tsx'

export function Entry({ wide }: { wide: boolean }): ReactNode {
  const count = useRead('inbox.list', {}).data?.needs.length ?? 0
  const label = t('My Agents', '我的 Agent')
  useCurrentChat()
  useBrowserNotifications()
  return (
    <>
      <button
        type="button"
        className="co-entry"
        data-wide={wide}
        aria-pressed={place.useValue().listed}
        aria-label={count > 0 ? `${label} ${count}` : label}
        title={label}
        onClick={toggleCohort}
      >
        <Users size={16} />
        {wide && <span className="co-grow">{label} </span>}
        {count > 0 && (
          <span className="co-count" title={t('Needs you', '需要你处理')}>
            {count}
          </span>
        )}
      </button>
      <Overlays />
    </>
  )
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
