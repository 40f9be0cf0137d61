import type { Backups } from '../backup/port.ts'
import type { Actor } from '../contract/action.ts'
import type { Config } from '../contract/config.ts'
import type { Prompt } from '../contract/groups.ts'
import type { ActionName, ChangeName, Parsed, Value } from '../contract/index.ts'
import type { Host } from '../host/port.ts'
import type { KnowledgeIndex } from '../knowledge/protocol.ts'
import type { Database } from '../store/database.ts'
import type { FolderAccess, Worktrees } from '../workspace/ports.ts'
import type { Snapshots } from '../workspace/snapshots/port.ts'
import type { LiveBoard } from './dispatch/live.ts'
import type { Scheduler } from './dispatch/scheduler.ts'
import type { Turn } from './dispatch/turn.ts'

export interface Clock {
  now(): number
  /** Calls `run` once after `ms`, unless the returned function is called first. */
  after(ms: number, run: () => void): () => void
}

/** The world as the rules see it. */
export interface Ports {
  db: Database
  config: Config
  host: Host
  clock: Clock
  snapshots: Snapshots
  worktrees: Worktrees
  backups: Backups
  folderAccess: FolderAccess
  knowledge: KnowledgeIndex
  newId(prefix: string): string
  /** Reports a fault that no caller is waiting to hear about. */
  report(error: unknown): void
}

/** The ports, plus what is only true of this process: the turns in flight. None of it has to survive a crash. */
export interface Team extends Ports {
  scheduler: Scheduler
  live: LiveBoard
  /** The running turn of each of Cohort's sessions. */
  turns: Map<string, Turn>
  /** Turns that Cohort started, by the id of their delivery, until they are settled. A dispatch lends its own id. */
  runs: Map<string, Turn>
  prompts: Map<string, Prompt>
  /** Model calls that are counted but have not reported yet. */
  callsInFlight: Set<{ groupId: string; agentId: string; model: string }>
  /** What each live session was last told about itself and its group. */
  briefed: Map<string, { standing: string; memories: Set<string> }>
  closing: AbortSignal
  /** Tells browsers, a moment later, that something has started or stopped running. */
  announceActivity(): void
  act(actor: Actor, action: string, input: unknown, requestId?: string): Promise<unknown>
  /** Lets `work` run on; shutdown waits for it, and a failure is reported. */
  background(work: Promise<unknown>): void
}

export interface Call {
  team: Team
  actor: Actor
  /** Runs `effect` after the commit. The caller's answer waits for it. */
  after(effect: () => Promise<unknown>): void
}

type Answered<Name extends ActionName> = Value<Name> extends null ? void : Value<Name>

/** A change is one synchronous commit, or a `prepare` that looks around first and returns that commit. */
export type Handler<Name extends ActionName> = Name extends ChangeName
  ? | ((call: Call, input: Parsed<Name>) => Answered<Name>)
    | { prepare(call: Call, input: Parsed<Name>): Promise<() => Answered<Name>> }
  : (call: Call, input: Parsed<Name>) => Value<Name> | Promise<Value<Name>>

export type Handlers = { [Name in ActionName]: Handler<Name> }
