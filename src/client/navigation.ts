import { stored } from './stored.ts'

export type Panel = 'progress' | 'usage' | 'settings' | 'search'

export type Page =
  | { name: 'home' | 'desk' | 'memory' | 'libraries' | 'routines' }
  | { name: 'agent'; agentId?: string }
  | { name: 'group'; groupId: string; panel?: Panel; messageId?: number }

/** `listed`: the sidebar shows Cohort's list. With no page, DSH's own conversation shows. */
export const place = stored<{ listed: boolean; page: Page | null }>('place', { listed: false, page: null })

export function go(page: Page | null): void {
  place.set({ listed: page !== null || place.get().listed, page })
}

export function toggleCohort(): void {
  place.set(place.get().listed ? { listed: false, page: null } : { listed: true, page: { name: 'home' } })
}
