import { join } from 'node:path'
import type { Worktree } from '../../workspace/ports.ts'
import type { Team } from '../team.ts'
import type { WorkRow } from './store.ts'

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
