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
import type { Kinds } from './dispatch/kinds.ts'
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
  kinds: Kinds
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
  briefed: Map<string, { identity: string; memories: Set<string> }>
  /** The groups' live sessions, the one used last at the end. */
  warmSessions: Set<string>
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
  /** Runs `effect` after the commit, and has the answer wait for it. It is for what a crash would see to as well. */
  after(effect: () => Promise<unknown>): void
}

type Answered<Name extends ActionName> = Value<Name> extends null ? void : Value<Name>

type Commit<Name extends ActionName> = (call: Call, input: Parsed<Name>) => Answered<Name>

/** A change is one synchronous commit. */
type ChangeHandler<Name extends ActionName> =
  | Commit<Name>
  /** `prepare` looks around first, and returns the commit. */
  | { prepare(call: Call, input: Parsed<Name>): Promise<() => Answered<Name>> }
  /**
   * The commit gives an id, from which `finish` does what lies outside the database, and answers. A request that is
   * repeated after a crash between the two is finished then.
   */
  | {
      prepare(call: Call, input: Parsed<Name>): Promise<() => string>
      finish(team: Team, id: string): Promise<Answered<Name>>
    }
  /** What has to happen even when nothing can be stored. */
  | { commit: Commit<Name>; onFullDisk(call: Call, input: Parsed<Name>): Promise<Answered<Name>> }

export type Handler<Name extends ActionName> = Name extends ChangeName
  ? ChangeHandler<Name>
  : (call: Call, input: Parsed<Name>) => Value<Name> | Promise<Value<Name>>

export type Handlers = { [Name in ActionName]: Handler<Name> }
