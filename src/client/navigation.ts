import { fragmentOf, pageAt, type Page, type WorkTab } from '../contract/address.ts'
import { stored } from './stored.ts'

export type { Page, Panel } from '../contract/address.ts'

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

export function openWork({ id: workId, groupId }: { id: string; groupId: string }, tab?: WorkTab, path?: string): void {
  go({ name: 'work', groupId, workId, tab, path })
}

/** Keeps the address and the page the same, so that Back, Forward, reload and links all work. */
export function followAddress(): () => void {
  const write = (manner: 'pushState' | 'replaceState'): void => {
    const { page } = place.get()
    const shown = pageAt(location.hash)
    if (addressOf(page) !== addressOf(shown))
      history[manner](history.state, '', location.pathname + location.search + addressOf(page))
  }
  const read = (): void => {
    const page = pageAt(location.hash)
    moveTo({ listed: page !== null || place.get().listed, page })
    // A form that asks before it is left still shows.
    write('pushState')
  }
  if (pageAt(location.hash)) read()
  else write('replaceState')
  window.addEventListener('popstate', read)
  const unsubscribe = place.subscribe(() => write('pushState'))
  return () => {
    window.removeEventListener('popstate', read)
    unsubscribe()
  }
}

function addressOf(page: Page | null): string {
  return page ? fragmentOf(page) : ''
}

function moveTo(next: Place): void {
  if (beforeLeaving && JSON.stringify(next) !== JSON.stringify(place.get())) beforeLeaving(() => place.set(next))
  else place.set(next)
}
