// What a result rests on, and whether that still holds.
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Evidence, Look } from '../../../contract/work.ts'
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

/** The last run of its check, if that failed. */
export function failedCheck({ checkRun }: Assignment): Assignment['checkRun'] {
  return checkRun?.exitCode === 0 ? null : checkRun
}

/** The files that its runs changed, and that no undo has put back. */
export function standingPaths({ paths, undonePaths }: Assignment): string[] {
  return [...new Set(paths).difference(new Set(undonePaths))]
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
    'changed-files': standingPaths(assignment).length > 0,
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

/** Outdates whatever was said of other files than those that are there now, whoever changed them. */
export function outdateByLook(work: Work, look: Look): void {
  outdateReviews(work, look)
  if (look.resultTree !== undefined && look.resultTree !== work.proof?.tree) work.round++
  if (work.repository !== null || !look.trees) return
  for (const { workspace, checkRun, checkedTree } of work.assignments)
    if (checkRun && look.trees[workspace ?? ''] !== checkedTree) checkRun.outdated = true
}

/** For a closed work that goes on. What passed before may not on what comes next, so its checks have to be able to run again. */
export function reviveChecks(work: Work): void {
  for (const assignment of work.assignments) {
    const { checkRun, checkedTree } = assignment
    if (!checkRun || !checkPassed(assignment)) continue
    // The acceptance was of the work as it stood. It stays where it stands in for a review.
    if (stageOf(work, { ...assignment, accepted: false }) === 'done') assignment.accepted = false
    // While closed, it heard of no change to a shared folder, and only a snapshot can make up for that.
    if (work.repository === null && checkedTree === null) checkRun.outdated = true
  }
}

export function outdateReviews({ assignments }: Work, { covered = {} }: Look): void {
  for (const { id, review, reviewedFiles } of assignments)
    if (review && reviewedFiles !== null && (covered[id] ?? reviewedFiles) !== reviewedFiles) review.outdated = true
}
