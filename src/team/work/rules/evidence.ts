// What a result rests on, and whether that still holds.
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Evidence } from '../../../contract/work.ts'
import { overlaps } from '../../../paths/folders.ts'
import type { FileChanges } from './events.ts'
import { byKey, type Assignment, type Basis, type Work } from './work.ts'

/** What a run that started now would be asked. */
export function basisOf(work: Work, { requirements, after }: Assignment): Basis {
  return { requirements, after: Object.fromEntries(after.map((key) => [key, byKey(work, key)?.attempt ?? 0])) }
}

/** Whether its requirements have changed, or a predecessor was set to run anew, since it started. */
export function hasLostItsBasis(work: Work, assignment: Assignment): boolean {
  return assignment.basis !== null && !isDeepStrictEqual(assignment.basis, basisOf(work, assignment))
}

export function checkPassed({ check, checkRun }: Assignment): boolean {
  return checkRun?.exitCode === 0 && checkRun.command === check
}

function reviewApproved({ reviewerId, review }: Assignment): boolean {
  return review?.verdict === 'approve' && review.agentId === (reviewerId ?? review.agentId)
}

/** The first thing that a result still lacks. The human's acceptance stands in for its check and review. */
export function stageOf(work: Work, assignment: Assignment): 'checking' | 'reviewing' | 'merging' | 'done' {
  const { accepted, check, reviewerId, onBranch } = assignment
  if (!accepted && check !== null && !checkPassed(assignment)) return 'checking'
  if (!accepted && reviewerId !== null && !reviewApproved(assignment)) return 'reviewing'
  return work.repository !== null && onBranch !== 'all' ? 'merging' : 'done'
}

export function hasOutdatedCheck(assignment: Assignment): boolean {
  const { state, accepted, checkRun } = assignment
  return state === 'done' && !accepted && checkPassed(assignment) && checkRun?.outdated === true
}

export function evidenceOf(assignment: Assignment): Evidence[] {
  const holds: Record<Evidence, boolean> = {
    claimed: assignment.result !== null,
    'changed-files': assignment.paths.length > 0,
    reviewed: reviewApproved(assignment),
    'check-passed': checkPassed(assignment),
    accepted: assignment.accepted,
  }
  return (Object.keys(holds) as Evidence[]).filter((label) => holds[label])
}

/** A check is outdated by any later change in its workspace, a review by one to the files that it covered. */
export function outdateByFiles({ assignments }: Work, { folder, paths }: FileChanges): void {
  const changed = new Set(paths.map((path) => resolve(folder, path)))
  for (const { workspace, checkRun, review, paths: covered } of assignments) {
    if (workspace === null || !overlaps(folder, workspace)) continue
    if (checkRun) checkRun.outdated = true
    if (review && covered.some((path) => changed.has(resolve(workspace, path)))) review.outdated = true
  }
}

/** Worktrees meet on the work's branch. The merge has run the checks again, but nobody has reviewed what it made. */
export function outdateByMerge({ assignments }: Work, merged: Assignment): void {
  const changed = new Set(merged.paths)
  for (const { id, review, paths } of assignments)
    if (review && id !== merged.id && paths.some((path) => changed.has(path))) review.outdated = true
}

/** Cohort sees its members' runs, but the human or a private chat may have changed a workspace too. */
export function outdateByTrees(work: Work, trees: Record<string, string | null>): void {
  if (work.repository !== null) return
  for (const { workspace, checkRun, checkedTree } of work.assignments)
    if (checkRun && trees[workspace ?? ''] !== checkedTree) checkRun.outdated = true
}
