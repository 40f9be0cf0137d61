// What the rules need of the person's own checkout. Each refusal is in plain words, and has changed nothing.
import type { CommitFailure, Committed, FileDiff } from '../../contract/changes.ts'
import type { Phrase } from '../../contract/phrase.ts'
import type { Sides } from '../file-sets/port.ts'
import type { Worktree } from '../ports.ts'

/** A work's changes, and the folder that they belong in. */
export interface Changeset extends Sides {
  folder: string
  /** The work's own branch. Without one, the work was done in the folder itself, and its changes are on disk there. */
  branch: string | null
}

export interface Prospect {
  repository: string
  branch: string | null
  files: FileDiff[]
  /** The id of what the folder would hold in the commit. */
  tree: string | null
  /** The files in which the work and the checked-out commit disagree. */
  conflicts: string[]
  /** Any other reason to refuse. */
  obstacle: Phrase | null
}

export interface Finding {
  /** A commit on one of the person's branches that holds the changes. */
  commit: string | null
  /** Where there is none, the files in which they and the checked-out commit disagree. */
  conflicts: string[]
  /** The checked-out commit. Null before the first. */
  head: string | null
}

export interface CommitOrder {
  message: string
  /** A branch to make and switch to first. */
  branch: string | null
  /** For the person's hooks and signing. */
  timeoutMs: number
  /** Is given what the folder holds in the checked-out commit and would hold in the new one, before anything is touched. */
  check(sides: Sides): Promise<CommitFailure | null>
}

export interface Glance {
  /** The names at the top of the folder. A folder's ends in a slash. */
  entries: string[]
  /** Null outside a repository. */
  git: { branch: string | null; uncommitted: string[]; subjects: string[] } | null
}

export interface Commits {
  /** Null if the folder is in no repository. It writes nothing there. */
  preview(changes: Changeset): Promise<Prospect | null>
  /** Doing it again after a crash makes no second commit. */
  commit(changes: Changeset, order: CommitOrder, signal: AbortSignal): Promise<Committed>
  /** Differs whenever a branch or `HEAD` has moved. Null if the folder is in no repository. */
  stateOf(folder: string): Promise<string | null>
  /**
   * Null if the folder is in no repository. `made` is the commit that Cohort made, which may have been amended or
   * rebased since, and `seen` is the one that this gave last time.
   */
  find(changes: Changeset, known: { made: string | null; seen: string | null }): Promise<Finding | null>
  holds(folder: string, commit: string, where: 'checked-out' | 'any-branch'): Promise<boolean>
  /** Makes the checked-out commit the start of a work's branch. Gives the files that conflict, which keep their markers. */
  moveOntoHead(repository: string, branch: string, isCommitted: boolean): Promise<string[]>
  /** Removes the worktrees with all that they hold, their branches and the work's. */
  discard(repository: string, branch: string, worktrees: Worktree[]): Promise<void>
  glance(folder: string): Promise<Glance>
}
