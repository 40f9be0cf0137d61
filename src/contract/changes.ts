// What a work changed, and how that becomes a commit.
import * as z from 'zod'
import { change, read } from './action.ts'
import { filledText, id } from './fields.ts'
import { say, type Phrase } from './phrase.ts'
import type { WorkSummary } from './work.ts'

/** A larger file has no text in `work.fileChange`, and is fetched from the route `work-file`. */
export const DIFF_TEXT_BYTES_MAX = 4 * 1024 * 1024

export interface FileDiff {
  path: string
  change: 'added' | 'changed' | 'deleted' | 'renamed'
  /** Its path at the start, if it was renamed. */
  from: string | null
  /** Lines. Both are 0 for a binary file. */
  added: number
  removed: number
  binary: boolean
}

export interface ChangeSize {
  files: number
  added: number
  removed: number
}

export interface WorkChanges {
  files: (FileDiff & { protected: boolean })[]
  /** Names the two sets of files that this list compares, so that their contents can be read as they were then. */
  version: string | null
  /** Why the list may lack something. */
  gap: Phrase | null
}

/** A side is null where the file is absent, and both are where it is `binary` or `tooLarge`. */
export interface FileTexts {
  before: string | null
  after: string | null
  binary: boolean
  tooLarge: boolean
}

/** Where a work's changes stand, as of the last time that it was read. */
export interface Standing {
  /** Null until it has changed something. */
  changed: ChangeSize | null
  /** Whether a branch of the repository holds its changes. */
  applied: boolean
  discarded: boolean
  /** It has finished with changes, and is neither committed nor discarded. */
  readyToReview: boolean
  /** It is ready to review in a folder that is no repository, so it is accepted and not committed. */
  isOutsideGit: boolean
}

/** Committing a work that awaits acceptance accepts it. */
export function isReviewable({ readyToReview, state }: Pick<WorkSummary, 'readyToReview' | 'state'>): boolean {
  return readyToReview || state === 'awaiting-acceptance'
}

/** What stopped a commit, and the team can mend. */
export type CommitFailure = (
  | { kind: 'conflict'; files: string[] }
  | {
      kind: 'checks'
      command: string
      output: string
      /** The checked-out commit fails it by itself. */
      failsWithoutWork?: boolean
    }
  | { kind: 'hook'; output: string }
) & {
  /** The commit that it was tried on top of. */
  head?: string | null
}

/** A predecessor that has to be committed first, a conflict with the checked-out commit, or what stopped the last try to commit on top of that. */
export interface Hindrance {
  kind: CommitFailure['kind'] | 'predecessor'
  text: Phrase
  /** Whether `work.reopen` has the team mend it. */
  canReopen: boolean
}

const COMMIT_FAILED = say('Commit failed', '提交失败')

export const HINDRANCE_NAMES: Record<Hindrance['kind'], Phrase> = {
  predecessor: say('Commit later', '稍后提交'),
  conflict: say('Conflict', '有冲突'),
  checks: COMMIT_FAILED,
  hook: COMMIT_FAILED,
}

/** `commit` is null if the checked-out one had the changes already. */
export type Committed = { commit: string | null; branch?: string | null; files: string[] } | { failure: CommitFailure }

export interface CommitPreview {
  /** The top of the repository. Null if the work's files aren't in one. */
  repository: string | null
  /** The branch that is checked out. */
  branch: string | null
  /** The captain's draft. */
  message: string
  /** What the commit would hold, from the top of the repository. */
  files: FileDiff[]
  /** The checks that run first, because these are not the files that were verified. */
  checks: string[]
  /** Git's own hooks and settings that the work changed, and that a commit would run. */
  gitChanges: string[]
  /** Why it can't be committed now. */
  obstacle: Phrase | null
  /** A conflict that is found now, or else what stopped the last attempt. `work.reopen` sends it to the team. */
  failure: CommitFailure | null
}

const comment = z.strictObject({ path: z.string().min(1).max(4096), line: z.int().min(1).optional(), text: filledText })
export type Comment = z.infer<typeof comment>

const work = z.strictObject({ workId: id })
const version = z
  .string()
  .regex(/^[0-9a-f]{40,64}\.\.[0-9a-f]{40,64}$/)
  .optional()
const path = z.string().min(1).max(4096)
export const workFile = work.extend({ path, side: z.enum(['before', 'after']), version })

export const changeActions = {
  'work.changes': read<WorkChanges>()(
    "List the files that differ between a work's start and its result so far.",
    work,
    ['work', 'dispatches', 'activity', 'progress'],
  ),
  'work.fileChange': read<FileTexts>()(
    'Read one of those files, whole, before and after. `from` and `version` are as `work.changes` gave them.',
    work.extend({ path, from: path.nullable().optional(), version }),
    [],
  ),
  'work.patch': read<{ base64: string }>()(
    'Read all of those changes as the bytes of one patch that `git apply` takes.',
    work,
    [],
  ),
  'work.requestChanges': change()(
    'Reopen a work with comments on the whole or on lines of its result, which go to the owners of those files.',
    work.extend({ text: filledText.optional(), comments: z.array(comment).max(500).default([]) }),
  ),
  'work.toReview': read<{ works: WorkSummary[] }>()(
    'List the works that are ready to review, in one group or in all, newest first.',
    z.strictObject({ groupId: id.optional() }),
    ['work'],
  ),
  'work.previewCommit': read<CommitPreview>()('Show what `work.apply` would commit, and where.', work, []),
  'work.apply': change<{ files: string[]; commit: string | null }>()(
    "Commit a finished work's changes in your name, on the checked-out branch or on a new `branch`.",
    work.extend({
      revision: z.int().optional(),
      message: filledText.optional(),
      branch: z.string().trim().min(1).max(200).optional(),
      trustGitChanges: z.boolean().optional(),
    }),
  ),
  'work.reopen': change()(
    'Move a finished work onto the checked-out commit, and have the team mend what stopped `work.apply`.',
    work,
  ),
  'work.discard': change()("Stop a work, and remove its worktrees and branches. A shared folder's files stay.", work),
  'work.description': read<{ title: string; body: Phrase }>()(
    "A work's report and evidence in Markdown, for a pull request.",
    work,
    ['work'],
  ),
}
