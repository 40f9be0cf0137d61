import { join } from 'node:path'
import type { Kept } from '../../contract/work.ts'
import type { Worktree } from '../../workspace/ports.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../team.ts'
import { assignments, assignmentsOf, works, type WorkRow } from './store.ts'

export function branchOf({ id, repository }: WorkRow): string | null {
  return repository === null ? null : `cohort/${id}/result`
}

/** Where an assignment runs if its work uses isolated worktrees. */
export function worktreeOf(team: Team, work: WorkRow, assignmentId: string): Worktree | null {
  const workBranch = branchOf(work)
  if (work.repository === null || workBranch === null) return null
  return {
    repository: work.repository,
    path: join(team.config.dataRoot, 'worktrees', assignmentId),
    branch: `cohort/${work.id}/${assignmentId}`,
    workBranch,
  }
}

export function worktreeOfRun(team: Team, { workId, assignmentId }: DispatchRow): Worktree | null {
  return assignmentId === null ? null : worktreeOf(team, works.get(team, workId), assignmentId)
}

/** Names on the assignment what its worktree alone holds now. A failure loses nothing, since removal looks again. */
export async function noteKept(team: Team, dispatch: DispatchRow): Promise<Kept[]> {
  const worktree = dispatch.kind === 'review' ? null : worktreeOfRun(team, dispatch)
  if (!worktree || dispatch.assignmentId === null) return []
  try {
    return assignments.update(team, dispatch.assignmentId, { kept: await team.worktrees.unrecorded(worktree) }).kept
  } catch (error) {
    team.report(error)
    return []
  }
}

export function removeMergedWorktrees(team: Team, work: WorkRow): void {
  for (const { id } of assignmentsOf(team, work.id)) {
    const worktree = worktreeOf(team, work, id)
    if (!worktree) continue
    team.db.afterCommit(() =>
      team.background(team.worktrees.removeIfMerged(worktree).then((kept) => assignments.update(team, id, { kept }))),
    )
  }
}
