// What a feature tells the runner about its dispatches. The runner knows no feature.
import type { DispatchKind, JobKind as JobName, Sequel } from '../../contract/groups.ts'
import type { Phrase } from '../../contract/phrase.ts'
import type { HandIn } from '../../contract/work.ts'
import type { Delivery, Host } from '../../host/port.ts'
import type { Session } from '../sessions/store.ts'
import type { Claim } from './pick.ts'
import type { Seat } from './seats.ts'
import type { DispatchRow } from './store.ts'
import type { Team } from './team.ts'
import type { Briefing } from './turn.ts'

export type Needs = Pick<Claim, 'exclusive' | 'slot' | 'workspace'>
export type ModelInfo = Awaited<ReturnType<Host['modelInfo']>>

export type Composed = Omit<Delivery, 'id'> & Briefing

export interface Aftermath {
  /** What the member said, without its narration. */
  text: string
  /** The files that it changed. Null if it wrote nothing; empty if it may have, and no snapshot can tell. */
  paths: string[] | null
  sequel: Sequel | undefined
}

/** Each is called in the transaction that stores that change of state, and is given the row as it is afterwards. */
export interface Lifecycle {
  started?(team: Team, dispatch: DispatchRow): void
  /** No model saw it, so it is queued again. */
  returned?(team: Team, dispatch: DispatchRow): void
  ended(team: Team, dispatch: DispatchRow, aftermath: Aftermath): void
}

/** One turn of a model. */
export interface RunKind extends Lifecycle {
  needs(team: Team, dispatch: DispatchRow): Needs
  seat(team: Team, dispatch: DispatchRow): Seat
  /** Whether it takes up where another left unknown side effects, and so may only look. */
  mustInspectFirst?(team: Team, dispatch: DispatchRow): boolean
  /** Whether what a failed run served still waits for it. Without this, it does. */
  canRetry?(team: Team, dispatch: DispatchRow): boolean
  /** Whether what a failed run served now stands still until the human acts. */
  isLeftToHuman?(team: Team, dispatch: DispatchRow): boolean
  /** Has a failed run taken up again. */
  retry(team: Team, dispatch: DispatchRow): void
  /** Readies its folder. What it resolves to writes the delivery, at the last moment. */
  prepare(
    team: Team,
    dispatch: DispatchRow,
    signal: AbortSignal,
  ): Promise<(session: Session, model: ModelInfo) => Composed>
  /** Called after each request has left. `over` aborts with the turn's end. */
  whileModelThinks?(team: Team, dispatch: DispatchRow, over: AbortSignal): Promise<void>
  /** Adds to what the turn handed in, however it ended, while it still holds its folder. Never rejects. */
  finish?(team: Team, dispatch: DispatchRow): Promise<HandIn>
}

/** Something that Cohort does itself. It has to be safe to do again after a crash. */
export interface JobKind extends Lifecycle {
  /** What a notice of its failure calls it. Null where a caller waits to hear that. */
  title: Phrase | null
  needs(team: Team, job: DispatchRow): Needs
  perform(team: Team, job: DispatchRow, signal: AbortSignal): Promise<HandIn>
}

export type Kinds = { [Name in DispatchKind]: Name extends JobName ? JobKind : RunKind }
