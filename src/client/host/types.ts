// The parts of DSH's page that Cohort uses. A member that only one line of DSH has is optional, and says which.
import type { ComponentType, ReactNode } from 'react'
import type { Conversation } from './drafts.ts'

export type Dispose = () => void

export interface Observable<Snapshot> {
  getSnapshot(): Snapshot
  subscribe(listener: () => void): Dispose
}

export interface SessionList {
  /** 0.1 */
  current?: string
  ids: string[]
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
  /** The slots that it declares. */
  children?: Record<string, unknown>
}

export interface SlotProps {
  renderSlot(name: string, ...owner: unknown[]): ReactNode
}

interface ChildAddress {
  parentSessionId: string
  childSessionId: string
  mode: string
}

/** 0.2's layout */
export interface Panels {
  selectPanel(id: string | null): void
  panelInfo: Observable<{ activePanelId: string | null }>
}

export interface BrowserContext {
  effect(setup: () => Dispose): Dispose
  get(name: 'conversation'): Conversation
  /** 0.2 has this service. */
  get(
    name: 'uiWorkspace',
  ): { openSession(target: string | ChildAddress): void; pickDirectory(): Promise<string | null> } | undefined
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
    /** These four are 0.1's. */
    open?(id: string): void
    clear?(): void
    refreshSubagents?(parentId: string): Promise<unknown>
    openSubagent?(address: ChildAddress): void
  }
  /** 0.1's New Session calls this. */
  workspaces: { startSession?(workspaceId?: string): void }
  layout: { toggleSidebar(): void } | ({ toggleSidebar(): void } & Panels)
  locale: Observable<{ active: string }>
}
