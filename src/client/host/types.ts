// The parts of DSH's page that Cohort uses. A member that only one line of DSH has is optional, and says which.
import type { ComponentType, ReactNode } from 'react'

export type Dispose = () => void

export interface Observable<Snapshot> {
  getSnapshot(): Snapshot
  subscribe(listener: () => void): Dispose
}

export interface SessionList {
  /** 0.1 */
  current?: string
  /** `retainedBy` is 0.2's. */
  byId: Record<string, { id: string; retainedBy?: { mainView?: unknown } }>
  subagentsByParent?: Record<string, { entries: { id: string; mode: string }[] }>
}

export interface SlotEntry {
  component: ComponentType<Record<string, unknown>>
  options: { priority?: number }
  store?: unknown
  locale?: unknown
  inject?: unknown
}

export interface SlotProps {
  renderSlot(name: string, owner: unknown): ReactNode
}

export interface BrowserContext {
  effect(setup: () => Dispose): Dispose
  /** 0.2 has this service. */
  get(name: 'uiWorkspace'): { openSession(id: string): void; pickDirectory(): Promise<string | null> } | undefined
  slots: {
    inject(name: string, setup: () => Dispose): Dispose
    register<Props>(options: { name: string } & Record<string, unknown>, component: ComponentType<Props>): Dispose
    entries(name: string): SlotEntry[]
    entriesOfSlot(name: string): SlotEntry[]
    subscribe(name: string, listener: () => void): Dispose
  }
  sessions: {
    list: Observable<SessionList>
    refresh(): Promise<unknown>
    binding(id: string): {
      session: { prompt(content: object[], mode: 'queue'): Promise<{ ok: boolean; error?: { message: string } }> }
    }
    /** These four are 0.1's. */
    open?(id: string): void
    clear?(): void
    refreshSubagents?(parentId: string): Promise<unknown>
    openSubagent?(address: { parentSessionId: string; childSessionId: string; mode: string }): void
  }
  layout: {
    toggleSidebar(): void
    /** 0.1 */
    closeDetails?(): void
    /** 0.2 */
    selectPanel?(id: string | null): void
  }
  locale: Observable<{ active: string }>
}
