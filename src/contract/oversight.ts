import * as z from 'zod'
import { ANYONE, change, read } from './action.ts'
import type { Fault } from './faults.ts'
import { filledText, id, nothing, path, title } from './fields.ts'
import type { Need, Prompt, Wait } from './groups.ts'
import type { Phrase } from './phrase.ts'

export interface Notification {
  id: number
  groupId: string | null
  workId: string | null
  /** `attention` is a failure that lasts until the human acts. */
  kind:
    | 'question'
    | 'approval'
    | 'acceptance'
    | 'allowance'
    | 'budget'
    | 'failure'
    | 'attention'
    | 'interruption'
    | 'completed'
  text: Phrase
  createdAt: number
}

export const DESK_STATES = ['waiting', 'running', 'queued', 'error', 'idle'] as const

export interface DeskSession {
  id: string
  title: string
  titleZh: string
  state: (typeof DESK_STATES)[number]
  /** A `replaced` session has a successor, and is kept for reading. */
  mark: 'helper' | 'delegate' | 'replaced' | null
  updatedAt: number
  /** Set on a subagent. A delegate is listed under its caller, and again in its target's row. */
  parentId: string | null
  children: DeskSession[]
}

export interface DeskRow {
  kind: 'agent' | 'preset' | 'unknown'
  id: string
  name: string
  sessions: DeskSession[]
}

export interface Delegation {
  id: string
  callerSessionId: string
  callerAgentId: string | null
  sessionId: string | null
  target: string
  task: string
  /** Once approved, it is `queued` until its target is free, and `waiting` while that asks the human something. */
  state: 'asking' | 'queued' | 'running' | 'waiting' | 'completed' | 'declined' | 'cancelled' | 'failed' | 'interrupted'
  error: string | null
  createdAt: number
}

export const routineSettings = z.strictObject({
  name: title,
  target: z.strictObject({ kind: z.enum(['group', 'agent']), id }),
  text: filledText,
  cron: z.string().trim().min(1).max(200),
  timeZone: id,
  /** The text joins the group's queue as a goal, and is not sent as a message. */
  asGoal: z.boolean().default(false),
  enabled: z.boolean().default(true),
})
export type RoutineSettings = z.infer<typeof routineSettings>

export type Schedule = Pick<RoutineSettings, 'cron' | 'timeZone'>

/** A date and time stands in place of a cron line, which has no colon. */
export function isSingleRun({ cron }: Schedule): boolean {
  return cron.includes(':')
}

export interface RoutineRun {
  id: string
  routineId: string
  state: 'running' | 'completed' | 'failed' | 'skipped'
  reason: Phrase | null
  startedAt: number
  /** Where what it produced is, if that is still there. */
  output:
    | { in: 'work'; groupId: string; workId: string }
    | { in: 'group'; groupId: string; messageId: number }
    | { in: 'chat'; chatId: string }
    | null
}

export interface Routine extends RoutineSettings {
  id: string
  nextRuns: number[]
  runs: RoutineRun[]
  /** The failed run that `dispatch.retry` would take up. */
  retryableRunId: string | null
}

export interface HostFeature {
  name: string
  nameZh: string
  essential: boolean
  present: boolean
}

export interface SandboxStatus {
  /** Null where DSH has none, or one that Cohort doesn't know. */
  name: string | null
  /** The rules of confinement that it can't keep. */
  gaps: Phrase[]
}

const routine = z.strictObject({ routineId: id })

export const oversightActions = {
  'inbox.list': read<{ needs: Need[] }>()('List all that waits for the human.', nothing, [
    'dispatches',
    'groups',
    'work',
    'activity',
    'memory',
    'notifiers',
    'routines',
  ]),
  'notification.list': read<{ notifications: Notification[]; cursor: number }>()(
    'Read notifications after a cursor, oldest first. Without one, read the latest.',
    z.strictObject({ groupId: id.optional(), after: z.int().min(0).optional() }),
    ['notifications'],
    ANYONE,
  ),
  'desk.get': read<{ rows: DeskRow[]; delegations: Delegation[] }>()(
    'List who is running or waiting, by agent and custom preset.',
    z.strictObject({ days: z.int().min(1).nullable().default(7) }),
    ['sessions', 'activity', 'agents', 'chats'],
  ),
  'session.describe': read<{
    agentId: string | null
    chatId: string | null
    refusal: Phrase | null
    wait: Wait | null
    prompts: Prompt[]
    /** Set while DSH retries a request, or the provider has long been silent. */
    trouble: Phrase | null
    /** What a chat's last turn failed of. */
    fault: Fault | null
  }>()("Say whose a DSH session is, and why it can't run or what it waits for.", z.strictObject({ sessionId: id }), [
    'sessions',
    'agents',
    'chats',
    'activity',
  ]),
  'session.adopted': read<{ sessionIds: string[] }>()(
    "List the sessions that DSH made from Cohort's, such as native forks.",
    nothing,
    ['sessions'],
  ),
  'routine.list': read<{ routines: Routine[] }>()('List routines with their next and past runs.', nothing, [
    'routines',
  ]),
  'routine.preview': read<Schedule & { nextRuns: number[] }>()(
    'Read a schedule as people type it, and give it as it would be stored, with its next runs.',
    routineSettings.pick({ cron: true, timeZone: true }),
    [],
  ),
  'routine.create': change<Routine>()('Create a routine.', routineSettings),
  'routine.update': change<Routine>()("Replace a routine's settings.", routineSettings.extend({ routineId: id })),
  'routine.setEnabled': change()(
    'Turn a routine on or off, and forget its failures.',
    routine.extend({ enabled: z.boolean() }),
  ),
  'routine.delete': change()('Delete a routine.', routine),
  'routine.run': change()('Run a routine now.', routine),
  'host.status': read<{ dataRoot: string; schemaVersion: number; features: HostFeature[]; sandbox: SandboxStatus }>()(
    'Report where the data is, which features of DSH were found, and what its sandbox leaves open.',
    nothing,
    [],
  ),
  'backup.create': change<{ path: string; leftOut: string[] }>()(
    'Copy the data, session logs and worktrees into a new folder.',
    z.strictObject({ path: path.min(1) }),
  ),
}
