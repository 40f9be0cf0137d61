import { join } from 'node:path'
import type { HandIn } from '../../contract/work.ts'
import type { Worktree } from '../../workspace/ports.ts'
import { agentOf } from '../agents/store.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { sessions, type Session } from '../sessions/store.ts'
import { assignmentsOf, works, type WorkRow } from './store.ts'

type Placed = Pick<WorkRow, 'id' | 'repository'>

export function branchOf({ id, repository }: Placed): string | null {
  return repository === null ? null : `cohort/${id}/result`
}

/** Where an assignment runs if its work uses isolated worktrees. */
export function worktreeOf(team: Team, work: Placed, assignmentId: string): Worktree | null {
  const workBranch = branchOf(work)
  if (work.repository === null || workBranch === null) return null
  return {
    repository: work.repository,
    path: join(team.config.dataRoot, 'worktrees', assignmentId),
    branch: `cohort/${work.id}/${assignmentId}`,
    workBranch,
  }
}

export function worktreeOfRun(
  team: Team,
  { workId, assignmentId }: Pick<DispatchRow, 'workId' | 'assignmentId'>,
): Worktree | null {
  return assignmentId === null ? null : worktreeOf(team, works.get(team, workId), assignmentId)
}

/** What `look` finds in a run's worktree, if it has one. A failure is reported, and finds nothing. */
export async function findInWorktree(
  team: Team,
  dispatch: DispatchRow,
  look: (worktree: Worktree, assignmentId: string) => Promise<HandIn>,
): Promise<HandIn> {
  const worktree = worktreeOfRun(team, dispatch)
  if (!worktree || dispatch.assignmentId === null) return {}
  try {
    return await look(worktree, dispatch.assignmentId)
  } catch (error) {
    team.report(error)
    return {}
  }
}

/** What the assignment's worktree alone holds now. A failure loses nothing, since removal looks again. */
export function findKept(team: Team, dispatch: DispatchRow): Promise<Pick<HandIn, 'kept'>> {
  return findInWorktree(team, dispatch, async (worktree, assignmentId) => ({
    kept: { [assignmentId]: await team.worktrees.unrecorded(worktree) },
  }))
}

/** A captain, an owner and a reviewer read each other's results where they are, and so do their helpers. */
export function foldersOfSession(team: Team, { id, kind, parentId }: Session): string[] {
  if (kind === 'helper' && parentId) return foldersOfSession(team, sessions.get(team, parentId))
  if (kind !== 'captain' && kind !== 'worker') return []
  return foldersOfWork(team, dispatches.first(team, 'sessionId = ? ORDER BY rowid DESC', id)?.workId ?? null)
}

export function foldersOfWork(team: Team, workId: string | null): string[] {
  const work = works.find(team, workId)
  if (!work) return []
  const shared = groups.get(team, work.groupId).settings.workspace
  return assignmentsOf(team, work.id).flatMap(({ id, ownerId }) =>
    [shared || agentOf(team, ownerId).workspace, worktreeOf(team, work, id)?.path ?? []].flat(),
  )
}
