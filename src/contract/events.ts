import type { Phrase } from './phrase.ts'

export type Topic =
  | 'agents'
  | 'chats'
  | 'groups'
  | 'messages'
  | 'dispatches'
  | 'progress'
  | 'work'
  | 'usage'
  | 'memory'
  | 'knowledge'
  | 'notes'
  | 'routines'
  | 'notifications'
  | 'notifiers'
  | 'sessions'
  | 'settings'
  /** What runs and what waits for the human right now. */
  | 'activity'

export interface Change {
  topic: Topic
  groupId: string | null
  /** Set if it concerns one work alone. */
  workId?: string
}

/** The whole reply of a member that has nothing to add. It is neither shown nor posted. */
export const PASS = 'PASS'

export type LivePhase = 'waiting' | 'thinking' | 'replying' | 'tools' | 'finishing'

export interface LiveCall {
  /** Counts the run's calls from 1. */
  number: number
  tool: string
  /** The file, command or search that it names. */
  subject: string
  outcome: 'running' | 'ok' | 'error' | 'unknown'
}

/** A running member's present state. Never stored. */
export interface LiveRun {
  dispatchId: string
  groupId: string
  agentId: string
  phase: LivePhase
  /** Set while DSH retries a request, or the provider has long been silent. */
  trouble: Phrase | null
  thinking: string
  tools: string[]
  /** Its latest tool calls, oldest first. */
  calls: LiveCall[]
  /** The reply so far is what was known up to `offset`, followed by `text`. */
  offset: number
  text: string
}

export type Frame =
  /** Opens a stream. `reset` says that the changes since the client's cursor are no longer known. */
  | { type: 'hello'; cursor: number; reset: boolean }
  | { type: 'changes'; cursor: number; changes: Change[] }
  | { type: 'live'; run: LiveRun }
