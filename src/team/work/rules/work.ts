// A work as the rules in this folder see it: plain data, with no database, clock or host behind it.
import type { CommitFailure, Standing } from '../../../contract/changes.ts'
import type { About, JobKind } from '../../../contract/groups.ts'
import type { Notification } from '../../../contract/oversight.ts'
import type { Phrase } from '../../../contract/phrase.ts'
import type { Judged, ProjectSettings, Proof } from '../../../contract/proof.ts'
import type { Assignment as ShownAssignment, Work as ShownWork } from '../../../contract/work.ts'

export type Status =
  | 'queued'
  | 'open'
  /** The captain has called it complete. That holds once every outdated check has passed again, and the project's have run. */
  | 'completing'
  | 'awaiting-acceptance'
  | 'completed'
  | 'stopped'

export interface Work extends Omit<
  ShownWork,
  | 'state'
  | 'folder'
  | 'branch'
  | 'committedTo'
  | 'assignments'
  | 'runs'
  | 'usage'
  | 'touchedAt'
  | 'paused'
  | 'wait'
  | 'caveat'
  | 'hindrance'
  | 'createdAt'
  | 'startedAt'
  | 'endedAt'
  | 'hasOldSettings'
  | 'proof'
  | 'commit'
  | keyof Judged
  | keyof Standing
> {
  discarded: boolean
  landing: Landing
  /** Counts the times that its result, or what it is held to, may have changed. A proof from an earlier round says nothing. */
  round: number
  proof: (Proof & { round: number }) | null
  /** How often a failure of the project's checks has gone to the captain, since the human was last asked. */
  failedProofs: number
  status: Status
  /** The captain's last word, until it is posted. */
  finalReport: string | null
  /** Set when its assignments run in worktrees of this repository. */
  repository: string | null
  /** The jobs on the whole repository that are still to do. */
  chores: Chore[]
  /** What the human has deleted, so that the captain can't make it again. */
  deleted: Pick<Assignment, 'key' | 'requirements'>[]
  inbox: Inbox
  assignments: Assignment[]
  /** The runs and jobs that have started and not ended. */
  active: Step[]
  settings: Settings
  predecessor: Predecessor
}

/** What has been done about committing a work, since it was last sent back. Whether it is committed, only git knows. */
export interface Landing {
  /** The captain's commit message. */
  draft: string | null
  /** What the human last asked for. */
  order: { message: string; branch: string | null } | null
  /** The commit that Cohort made, and the branch that it made it on. */
  commit: string | null
  branch?: string | null
  failure: CommitFailure | null
  /** What goes to the team once the work is on its new base. */
  remarks: Remark[]
  /** In a shared folder, the runs before this time are committed, and so no longer its changes. */
  since: number
}

/** Something that the human wants changed, and whose it is if that is known. */
export interface Remark {
  assignmentId: string | null
  text: string
}

/** How the work that it comes `after` stands. With none, there is nothing to wait for. */
export type Predecessor = 'ready' | 'unfinished' | 'abandoned'

/** What a work takes from its group and from the configuration. */
export interface Settings {
  /** The group's current ones. A work goes by its own copy. */
  project: ProjectSettings
  captainId: string
  /** The members that can run now. */
  available: string[]
  commandMode: boolean
  planApproval: boolean
  repeatsMax: number
}

export interface Assignment extends ShownAssignment {
  /** Counts the times that it was set to run anew. A run from an earlier attempt completes nothing. */
  attempt: number
  /** What this attempt was asked, and so what its result and evidence are about. Null until it starts. */
  basis: Basis | null
  /** Why it is `needs-human`. */
  escalation: 'repeats-spent' | 'unknown-effects' | 'failed' | null
  /** The human has seen its terms, or didn't ask to. */
  approved: boolean
  /** The runs whose files the human has put back since this attempt started. */
  undoneRuns: string[]
  /** Those of `paths` that an undo has put back since its last result. */
  undonePaths: string[]
  /** The reasons that the human gave for sending it back, oldest first. They hold until the human asks for something else. */
  objections: string[]
  /** What the work's branch holds of its worktree. After an undo, files are `to-revert`, or `stuck` if that can't be done. */
  onBranch: 'nothing' | 'part' | 'all' | 'to-revert' | 'stuck'
  /** The real path that its files are in. */
  workspace: string | null
  /** The fingerprint of that workspace as its check left it. */
  checkedTree: string | null
  /** The fingerprint of `paths` as its review left them. */
  reviewedFiles: string | null
}

export interface Basis {
  requirements: string
  /** The attempt of each predecessor, by key. */
  after: Record<string, number>
}

/** What waits for a captain. Each work has one, and each group has one for the messages that have no work yet. */
export interface Inbox {
  captain:
    | { is: 'idle' }
    /** A `free` turn is for the human's own words: it uses no reply, and ignores a pause. */
    | { is: 'called'; messageId: number | null; free: boolean }
    /** It is not woken until the human says so. One that had `nothing-to-do` is, as soon as there is something. */
    | { is: 'halted'; cause: 'failed' | 'unavailable' | 'unhandled' | 'nothing-to-do'; reason: Phrase }
  requests: Request[]
  notes: Note[]
  /** The captain is acting on the human's own words, and so may touch what otherwise waits for the human. */
  mandate: boolean
  /** It has been told that it left nothing running and nothing asked, and nothing has run since. */
  reminded: boolean
}

/** A message to the captain that is not handled yet. */
export interface Request {
  messageId: number
  state: 'unread' | 'unclassified' | 'change'
  text: string
  /** The human's own words, and not a routine's, a plugin's or a model's. */
  firstHand: boolean
}

/** How a request ended: it was a question, a work has taken it up, or Stop dropped it. Older data has goals `saved` as tasks. */
export type Handling = 'answered' | 'taken' | 'saved' | 'dropped'

/** Something that happened in the work, for the captain's next turn. */
export interface Note {
  text: string
  /** `news` waits until all is at rest. A `decision` wakes the captain. So does a `change`, which it must acknowledge. */
  weight: 'news' | 'decision' | 'change'
  read: boolean
}

export type Chore = Extract<JobKind, 'apply' | 'rebase' | 'discard' | 'cleanup'>

/** A run or a job. A job's `agentId` says on whose behalf it is done. */
export interface Step {
  kind: 'captain' | 'assignment' | 'review' | JobKind
  agentId: string
  assignmentId: string | null
  /** The assignment's attempt that it serves, or the work's round that it verifies. */
  attempt: number | null
  sourceMessageId: number | null
  free: boolean
}

/** What a decision asks of the world outside the work. */
export type Effect =
  | { type: 'notice'; text: Phrase; tone?: 'error'; about?: About }
  | { type: 'notification'; kind: Notification['kind']; text: Phrase }
  | { type: 'captain-says'; text: string; inItsTurn: boolean }
  | { type: 'handled'; messageId: number; as: Handling }
  | { type: 'enqueue'; goal: string; follows: number | undefined; messageId: number | null }
  | { type: 'pass-on'; request: Request; workId: string }
  | { type: 'accepted' }
  | { type: 'closed' }

/** A decision in the making. `work` is a private copy, which the rules change in place. */
export interface Decision {
  work: Work
  effects: Effect[]
}

export function isClosed({ status }: Pick<Work, 'status'>): boolean {
  return status === 'completed' || status === 'stopped'
}

/** What a work is to those that come after it. */
export function asPredecessor(work: Pick<Work, 'status' | 'discarded' | 'landing'> | undefined): Predecessor {
  if (work?.status === 'stopped' || (work?.discarded && work.landing.commit === null)) return 'abandoned'
  return !work || work.status === 'completed' ? 'ready' : 'unfinished'
}

export function isBusy({ active }: Work, { id }: Assignment): boolean {
  return active.some(({ assignmentId }) => assignmentId === id)
}

/** Whether the work has to wait for it. */
export function isPlanned({ state }: Assignment): boolean {
  return state !== 'draft' && state !== 'dropped'
}

export function byKey({ assignments }: Work, key: string): Assignment | undefined {
  return assignments.find((assignment) => assignment.key === key)
}

export function byId({ assignments }: Work, id: string | null): Assignment {
  const found = assignments.find((assignment) => assignment.id === id)
  if (!found) throw new Error(`The work has no assignment ${id}.`)
  return found
}
