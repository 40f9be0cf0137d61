import type { ModelRef } from '../../contract/fields.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'

export const SESSION_PREFIX = 'cohort-'

/** `member` is an open group's session; `worker` is a member's session for one work. */
export type SessionKind = 'chat' | 'control' | 'member' | 'captain' | 'worker' | 'helper' | 'delegate'

export type CohortTool =
  | 'notes'
  | 'knowledge'
  | 'memory'
  | 'helper'
  | 'presets'
  | 'delegate'
  | 'repair'
  | 'message'
  | 'history'
  | 'progress'
  | 'record'
  | 'captain'
  | 'worker'
  | 'control'

/** The configuration that a session was made with. It never changes, so neither do the system text and the tools. */
export interface Profile {
  /** Of all the other fields; a session whose agent now gives another digest is outdated. */
  digest: string
  persona: string | null
  cwd: string
  preset: string
  permission: string
  model: ModelRef
  reasoningEffort?: string
  readOnly: boolean
  tools: string[] | null
  /** Null is every server. */
  mcpServers: string[] | null
  skills: string[] | null
  skillFolders: string[]
  cohortTools: CohortTool[]
}

export interface Session {
  id: string
  /** The place that it fills, such as one chat. A seat has one session at a time. */
  seat: string
  kind: SessionKind
  /** Null for a delegate that runs a plain preset. */
  agentId: string | null
  groupId: string | null
  chatId: string | null
  parentId: string | null
  seedId: string | null
  profile: Profile
  /** `unseeded`: its history is still only in the session `seedId`. */
  state: 'unseeded' | 'ready' | 'retired'
  seenMessageId: number
}

export const sessions = new Table<Session>({
  name: 'sessions',
  hot: true,
  noun: 'session',
  topic: 'sessions',
  json: ['profile'],
})

export function sessionAt(team: Context, seat: string): Session | undefined {
  return sessions.first(team, "seat = ? AND state <> 'retired'", seat)
}
