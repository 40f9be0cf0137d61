// A page of Cohort's and DSH's conversation exclude each other, so that whichever the human picks is what shows.
import { go, place } from '../navigation.ts'
import { useCurrent } from './bridge.ts'
import type { BrowserContext, Dispose, Panels } from './types.ts'

export const PANEL = 'cohort'

export function follow(source: { subscribe(listener: () => void): Dispose }, sync: () => void): Dispose {
  sync()
  return source.subscribe(sync)
}

function together(...disposers: Dispose[]): Dispose {
  return () => {
    for (const dispose of disposers) dispose()
  }
}

/** On 0.2 a page is one of DSH's panels. That has to be registered by now, since selecting an unknown one throws. */
export function followPanels({ sessions }: BrowserContext, layout: Panels): Dispose {
  const active = (): string | null => layout.panelInfo.getSnapshot().activePanelId
  const showPlace = (): void => {
    const hasPage = place.get().page !== null
    if (hasPage !== (active() === PANEL)) layout.selectPanel(hasPage ? PANEL : null)
  }
  // DSH holds on to its session behind a panel, where nobody is reading it.
  const noteSession = (): void => {
    const rows = active() === null ? Object.values(sessions.list.getSnapshot().byId) : []
    useCurrent.setState({ sessionId: rows.find(({ retainedBy }) => retainedBy?.mainView)?.id })
  }
  return together(
    follow(place, showPlace),
    layout.panelInfo.subscribe(() => {
      const panel = active()
      if (panel !== null && panel !== PANEL) place.set({ listed: false, page: null })
      else if ((panel === PANEL) !== (place.get().page !== null)) go(panel ? { name: 'home' } : null)
      noteSession()
    }),
    follow(sessions.list, noteSession),
  )
}

/** On 0.1 a page covers the conversation, and no session is selected meanwhile. */
export function followSessions({ sessions, workspaces }: BrowserContext): Dispose {
  let touchedDsh = false
  const stop = new AbortController()
  const note = ({ target }: Event): void => void (touchedDsh = !(target instanceof Element && target.closest('.co')))
  for (const type of ['pointerdown', 'keydown'])
    document.addEventListener(type, note, { capture: true, signal: stop.signal })
  const deselect = (): void => void (place.get().page && sessions.clear?.())

  return together(
    () => stop.abort(),
    leaveOnNewSession(workspaces),
    follow(place, deselect),
    follow(sessions.list, () => {
      const sessionId = sessions.list.getSnapshot().current
      if (sessionId === useCurrent.getState().sessionId) return
      useCurrent.setState({ sessionId })
      if (!sessionId || !place.get().page) return
      // DSH also selects a session by itself as it starts, and that must not close the page.
      if (touchedDsh) go(null)
      else queueMicrotask(deselect)
    }),
  )
}

/** With no workspace yet, New Session selects nothing, so the list of sessions doesn't tell of the click. */
function leaveOnNewSession(workspaces: BrowserContext['workspaces']): Dispose {
  const native = workspaces.startSession?.bind(workspaces)
  workspaces.startSession = (workspaceId) => {
    go(null)
    native?.(workspaceId)
  }
  return () => delete workspaces.startSession
}
