// What the rules need of git and of the operating system.
import type { Phrase } from '../contract/phrase.ts'
import type { Kept } from '../contract/work.ts'
import type { Carrying } from './copies-port.ts'

export interface Worktree {
  repository: string
  path: string
  branch: string
  /** Where the work's results are merged. */
  workBranch: string
}

/** A command of Cohort's own. */
export type Errand = 'check' | 'setup'

export interface CaughtUp {
  /** Each file has markers, a binary or deleted one too, and stands until they are gone. */
  conflicts: string[]
  /** False if there was nothing to bring in, so that no file has changed. */
  hasMerged: boolean
}

export interface Worktrees {
  /** Why the folder can't have worktrees, if it can't. */
  obstacleIn(folder: string): Promise<Phrase | null>
  /** What a worktree of it would lack. A folder that is new as a whole is one path. */
  uncommittedIn(repository: string): Promise<string[]>
  /**
   * Makes the worktree if it isn't there: `begin` makes the work's branch, and `carry` lays the carried files over it.
   * True if it has just started from the work's branch, and so has nothing to catch up with.
   */
  open(worktree: Worktree, making: { begin(): Promise<unknown>; carry(): Promise<Carrying> }): Promise<boolean>
  /** Whether its dependencies were carried or set up for the manifests that it has now. */
  isInstalled(worktree: Worktree): Promise<boolean>
  /** Nothing that is written in the worktree during `task` becomes part of its result. */
  apart<Value>(worktree: Worktree, errand: Errand, task: () => Promise<Value>): Promise<Value>
  /** Commits the worktree's changes and merges the work's branch into it. */
  catchUp(worktree: Worktree): Promise<CaughtUp>
  /** The files that still have the markers of the last `catchUp`. */
  unmerged(worktree: Worktree): Promise<string[]>
  /** The files that still have the markers of a move onto a new base. */
  stillMarked(worktree: Worktree): Promise<string[]>
  /** What the worktree holds that `catchUp` would not commit. */
  unrecorded(worktree: Worktree): Promise<Kept[]>
  /** Moves the work's branch up to the worktree's, in one step. */
  publish(worktree: Worktree): Promise<void>
  /** Removes the worktree, unless it holds anything that the work's branch doesn't. Gives that. */
  removeIfMerged(worktree: Worktree): Promise<Kept[]>
}

/** A folder's Windows access list. */
export interface FolderAccess {
  save(folder: string, backup: string, signal: AbortSignal): Promise<void>
  grant(folder: string, signal: AbortSignal): Promise<void>
  restore(folder: string, backup: string): Promise<void>
}
