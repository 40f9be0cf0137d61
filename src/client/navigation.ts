import { readLink } from '../contract/address.ts'
import { stored } from './stored.ts'

export type Panel = 'progress' | 'usage' | 'settings' | 'search'

export type Page =
  | { name: 'home' | 'desk' | 'memory' | 'libraries' | 'routines' | 'notifiers' }
  | { name: 'agent'; agentId?: string }
  | { name: 'group'; groupId: string; panel?: Panel; messageId?: number }

/** `listed`: the sidebar shows Cohort's list. With no page, DSH's own conversation shows. */
type Place = { listed: boolean; page: Page | null }

export const place = stored<Place>('place', { listed: false, page: null })

let beforeLeaving: ((leave: () => void) => void) | null = null

/** Until the returned function is called, `ask` decides whether Cohort's own controls lead away from the page. */
export function guardPage(ask: (leave: () => void) => void): () => void {
  beforeLeaving = ask
  return () => (beforeLeaving = null)
}

export function go(page: Page | null): void {
  // By now DSH has shown a session of its own, which can't be held back.
  if (page === null) place.set({ ...place.get(), page })
  else moveTo({ listed: true, page })
}

export function toggleCohort(): void {
  moveTo(place.get().listed ? { listed: false, page: null } : { listed: true, page: { name: 'home' } })
}

/** Opens the page that a notifier's link names, now and whenever one is pasted. */
export function followLinks(): () => void {
  const open = (): void => {
    const { groupId } = readLink(location.hash) ?? {}
    if (groupId === undefined) return
    history.replaceState(history.state, '', location.pathname + location.search)
    go(groupId === null ? { name: 'home' } : { name: 'group', groupId })
  }
  open()
  window.addEventListener('hashchange', open)
  return () => window.removeEventListener('hashchange', open)
}

function moveTo(next: Place): void {
  if (beforeLeaving && JSON.stringify(next) !== JSON.stringify(place.get())) beforeLeaving(() => place.set(next))
  else place.set(next)
}
