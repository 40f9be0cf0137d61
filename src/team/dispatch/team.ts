import type { Actor } from '../../contract/action.ts'
import type { Prompt } from '../../contract/groups.ts'
import type { ActionName, ChangeName, Parsed, Value } from '../../contract/index.ts'
import type { Context } from '../base/context.ts'
import type { Kinds } from './kinds.ts'
import type { LiveBoard } from './live.ts'
import type { Outages } from './outages.ts'
import type { Scheduler } from './scheduler.ts'
import type { Turn } from './turn.ts'

/** The context, plus the turns in flight. None of it has to survive a crash. */
export interface Team extends Context {
  kinds: Kinds
  scheduler: Scheduler
  live: LiveBoard
  outages: Outages
  /** The running turn of each of Cohort's sessions. */
  turns: Map<string, Turn>
  /** Turns that Cohort started, by the id of their delivery, until they are settled. A dispatch lends its own id. */
  runs: Map<string, Turn>
  prompts: Map<string, Prompt>
  /** What each live session was last told about itself and its group. */
  briefed: Map<string, { identity: string; memories: Set<string> }>
  /** The groups' live sessions, the one used last at the end. */
  warmSessions: Set<string>
  act(actor: Actor, action: string, input: unknown, requestId?: string): Promise<unknown>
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
