import * as z from 'zod'
import { ANYONE, change, HUMAN_OR_CHANNEL, read } from './action.ts'
import type { Committed, Hindrance, Standing } from './changes.ts'
import type { NamedRun } from './checks.ts'
import { filledText, id, text } from './fields.ts'
import type { Dispatch } from './groups.ts'
import type { Phrase } from './phrase.ts'
import type { Usage } from './progress.ts'
import type { Judged, ProjectSettings, Proof } from './proof.ts'

export type WorkState = 'queued' | 'running' | 'waiting' | 'awaiting-acceptance' | 'completed' | 'stopped'

export type AssignmentState =
  /** Recorded by the captain, but not to run. */
  | 'draft'
  /** To run, once its predecessors are done and nothing holds it. */
  | 'pending'
  | 'running'
  | 'checking'
  | 'reviewing'
  | 'merging'
  | 'done'
  /** The result is partial or blocked, or the run failed: the captain decides. */
  | 'needs-decision'
  /** Its repeats are spent, or side effects are unknown: the human decides. */
  | 'needs-human'
  /** The human has put back the files of one of its runs. */
  | 'undone'
  /** The captain has taken it out of the plan. */
  | 'dropped'

export type Evidence = 'claimed' | 'changed-files' | 'reviewed' | 'check-passed' | 'accepted'
export type Lock = 'requirements' | 'check' | 'ownerId' | 'reviewerId'

const move = z.enum(['hold', 'release', 'send-back', 'interrupt', 'accept', 'hand-back', 'delete'])
export type Move = z.infer<typeof move>

export interface Result {
  status: 'done' | 'partial' | 'blocked'
  summary: string
}

export interface Assessment {
  verdict: 'approve' | 'reject'
  reasons: string
}

/** Something in a worktree that the work's branch doesn't hold. */
export interface Kept {
  kind: 'ignored' | 'repository' | 'submodule' | 'branch' | 'uncommitted'
  /** A path in the worktree, where a folder ends in a slash; or a branch or commit. */
  name: string
}

/** What shared folders held when Cohort looked. A fingerprint is null where snapshots are off or fail. */
export interface Look {
  /** Fingerprints by folder. */
  trees?: Record<string, string | null>
  /** Fingerprints of the files that a review covers, by assignment id. */
  covered?: Record<string, string | null>
  /** The tree that the project's checks would run on now. */
  resultTree?: string | null
}

/** What a run or job hands to its work. A member's word counts only if its turn then ends well. */
export interface HandIn extends Look {
  result?: Result
  assessment?: Assessment
  /** The captain's final report. */
  report?: string
  checkRun?: NamedRun
  proof?: Proof
  /** Files that conflict with the work's branch, or still have the markers of that. */
  conflicts?: string[]
  /** What worktrees alone hold, by assignment id. */
  kept?: Record<string, Kept[]>
  committed?: Committed
}

export interface Assignment {
  id: string
  groupId: string
  workId: string
  key: string
  ownerId: string
  reviewerId: string | null
  requirements: string
  after: string[]
  check: string | null
  state: AssignmentState
  /** What the human has set, and the captain can't change. */
  locks: Lock[]
  held: boolean
  accepted: boolean
  repeats: number
  /** Changes with whatever a form on this assignment relies on. */
  revision: number
  result: (Result & { agentId: string }) | null
  checkRun: (NamedRun & { outdated: boolean }) | null
  review: (Assessment & { agentId: string; outdated: boolean }) | null
  /** Null until the project's `setup` has had its turn in its worktree. */
  setup: { failure: NamedRun | null } | null
  /** The files that its runs changed. */
  paths: string[]
  /** Its worktree stays for as long as there is any. */
  kept: Kept[]
  /** Why it came back to its owner. */
  feedback: string | null
}

export interface Brief {
  progress: string
  next: string
  obstacles: string
}

export interface WorkSummary extends Judged, Standing {
  id: string
  groupId: string
  /** Counts its group's works from 1. People and models name it by this. */
  number: number
  goal: string
  state: WorkState
  /** The work that it starts from, and can't be committed before. */
  after: string | null
  /** By itself. Its group may be paused too. */
  paused: boolean
  /** Why it has not started, while it is in the queue. */
  wait: Phrase | null
  /** The part of `verdictNote` that weakens a `verified`. */
  caveat: Phrase | null
  /** What is known to stop its commit, while it is ready to review or awaits acceptance. */
  hindrance: Hindrance | null
  /** Changes with whatever a form on this work relies on. */
  revision: number
  createdAt: number
  startedAt: number | null
  endedAt: number | null
  touchedAt: number
  usage: Usage
}

export interface Work extends WorkSummary {
  /** The human's changes to the requirements, in the human's words, oldest first. */
  changes: string[]
  missing: string | null
  brief: (Brief & { outdated: boolean }) | null
  reports: { text: string; sources: string[] }[]
  question: string | null
  /** The project's settings as they were when it was queued, or when the human last moved it to the current ones. */
  project: ProjectSettings
  /** Whether the group's have changed since. */
  hasOldSettings: boolean
  /** Checks that the human set for this work alone. They count as the project's do. */
  ownChecks: string[]
  /** The last run of those checks and the project's. One that is `outdated` was about an earlier result, or other settings. */
  proof: (Proof & { outdated: boolean }) | null
  needsAcceptance: boolean
  acceptedAt: number | null
  /** Its repository, or the folder that it works in. Null where its members have a folder each. */
  folder: string | null
  /** The branch that holds the merged results, with isolated worktrees. */
  branch: string | null
  /** The commit that holds its changes, once it is `applied`. */
  commit: string | null
  /** The branch that Cohort made that commit on. Null if it was made or rewritten by hand. */
  committedTo: string | null
  assignments: (Assignment & { evidence: Evidence[]; handedIn: boolean; worktree: string | null })[]
  runs: Dispatch[]
}

/** A form sends the `revision` that it was opened on; without one, the change applies to whatever is current. */
const revision = z.int().optional()
const work = z.strictObject({ workId: id, revision })
const assignment = z.strictObject({ assignmentId: id, revision })

export const workActions = {
  'work.list': read<{ works: WorkSummary[] }>()(
    "List a group's latest works, newest first.",
    z.strictObject({ groupId: id }),
    ['work', 'dispatches', 'groups', 'activity', 'settings'],
    ANYONE,
  ),
  'work.get': read<Work>()(
    'Read a work with its assignments, evidence and runs.',
    z.strictObject({ workId: id }),
    ['work', 'dispatches', 'groups', 'activity', 'usage', 'settings'],
    ANYONE,
  ),
  'work.update': change()(
    'Edit the goal, require acceptance, or change which work it comes after.',
    work.extend({
      goal: filledText.optional(),
      needsAcceptance: z.boolean().optional(),
      after: id.nullable().optional(),
    }),
  ),
  'work.useCurrentSettings': change()("Move a work to the group's current checks and other project settings.", work),
  'work.answer': change()("Answer the captain's question.", work.extend({ text: filledText }), HUMAN_OR_CHANNEL),
  'work.approvePlan': change()('Let the assignments and their checks run as shown.', work),
  'work.accept': change()('Accept a work that the captain has completed.', work, HUMAN_OR_CHANNEL),
  'work.saveAsTask': change()("Keep a work's goal as a task.", work),
  'assignment.update': change()(
    'Set the requirements, check, owner or reviewer, and lock them against the captain.',
    assignment.extend({
      requirements: filledText.optional(),
      check: filledText.nullable().optional(),
      ownerId: id.optional(),
      reviewerId: id.nullable().optional(),
    }),
  ),
  'assignment.move': change()(
    'Hold, release, send back, interrupt, accept, hand back or delete an assignment.',
    assignment.extend({
      move,
      reason: text.optional(),
    }),
  ),
}
