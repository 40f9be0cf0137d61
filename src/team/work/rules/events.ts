// Everything that can happen to a work.
import type { EndState, Sequel } from '../../../contract/groups.ts'
import type { Phrase } from '../../../contract/phrase.ts'
import type { Brief, HandIn, Lock, Look, Move } from '../../../contract/work.ts'
import type { Assignment, Landing, Predecessor, Remark, Request, Step } from './work.ts'

/** What a group's own inbox takes too. */
export type InboxEvent =
  /** One that another captain has `passedOn` has had its free turn. */
  | { type: 'message'; request: Omit<Request, 'state'>; passedOn?: boolean }
  | { type: 'started'; step: Step }
  /** The captain's turn is being handed all that waits for it. */
  | { type: 'read' }
  /** A step that no model saw is queued again. */
  | { type: 'returned'; step: Step }
  | { type: 'ended'; step: Step; ending: Ending }
  /** With `opensNext`, these are the orders that stand before an `open` in the same call. */
  | { type: 'commanded'; orders: Order[]; opensNext?: boolean }
  | { type: 'continued' }
  | { type: 'stopped' }
  | { type: 'restarted' }
  | { type: 'settings-changed' }

/** `revision` is the one that the human's form was opened on. */
export type HumanEvent = { revision?: number | undefined } & (
  | { type: 'edited'; goal?: string | undefined; needsAcceptance?: boolean | undefined; look?: Look }
  | { type: 'answered'; messageId: number; text: string }
  | { type: 'plan-approved' }
  | { type: 'reordered'; after: string | null; predecessor: Predecessor }
  | { type: 'settings-adopted' }
  | { type: 'accepted'; at: number; look?: Look }
  | { type: 'terms-set'; assignmentId: string; terms: Partial<Pick<Assignment, Lock>> }
  | { type: 'moved'; assignmentId: string; move: Move; reason?: string | undefined; hasRun: boolean }
)

export type LandingEvent =
  | { type: 'apply-asked'; order: Landing['order'] }
  /** With `newBase`, the work first moves onto the checked-out commit, and what stopped its commit goes along. */
  | { type: 'changes-requested'; remarks: Remark[]; newBase: { isCommitted: boolean; at: number } | null }
  /** `commit` is the one that holds its changes, if any does. */
  | { type: 'discard-asked'; commit: string | null }

export type WorkEvent =
  | InboxEvent
  | HumanEvent
  /** `messageId` is the request that it was opened for. Without one, it takes up the only one that the captain has read. */
  | { type: 'admitted'; messageId?: number | undefined }
  /** The work that it comes after was stopped or discarded. */
  | { type: 'abandoned' }
  | LandingEvent
  | { type: 'files-changed'; change: FileChanges }
  /** The human has undone a run, or has undone that. */
  | { type: 'run-restored'; assignmentId: string; runId: string; change: FileChanges; isRedo: boolean }
  /** The human has confirmed the last of an assignment's unknown side effects. */
  | { type: 'effects-confirmed'; assignmentId: string }
  /** The human has asked for an assignment's failed run to be taken up again. */
  | { type: 'retried'; assignmentId: string }

export interface FileChanges {
  /** A real path, which `paths` are relative to. */
  folder: string
  paths: string[]
}

export interface Ending extends HandIn {
  state: EndState
  reason: Phrase | null
  /** How the captain knows the member. */
  who: string
  hasStarted: boolean
  /** The member's final text. */
  text: string
  /** The real path that it held as a writer. */
  workspace: string | null
  /** Null if it wrote nothing. Empty if it may have, and no snapshot can tell. */
  paths: string[] | null
  unknownCalls: string[]
  sequel?: Sequel | undefined
  /** Set if it could only look, because of an earlier run's unknown side effects. */
  inspection: 'confirmed' | 'unconfirmed' | null
}

export type Terms = Pick<Assignment, 'ownerId' | 'reviewerId' | 'requirements' | 'after' | 'check'>

/** An operation of the captain's, with handles turned into ids. */
export type Order =
  | { op: 'enqueue'; goal: string; follows?: number | undefined; message?: number | undefined }
  | { op: 'place'; workId: string; message?: number | undefined }
  | { op: 'answer'; text: string }
  | { op: 'classify'; as: 'question' | 'change'; message?: number | undefined }
  | { op: 'acknowledge'; key?: string | undefined }
  /** A term that is left out keeps its value. `id` is for a new assignment, and `withShell` says who could run a check. */
  | { op: 'draft' | 'assign'; key: string; id: string; terms: Partial<Terms>; withShell: string[] }
  | { op: 'drop'; key: string }
  | ({ op: 'brief' } & Brief)
  | { op: 'report'; report: string; sources: string[] }
  | { op: 'ask'; question: string }
  | { op: 'complete'; commit?: string | undefined }
