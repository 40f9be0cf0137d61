// The conflict markers that an owner has left in its worktree.
import type { HandIn } from '../../contract/work.ts'
import type { Worktree } from '../../workspace/ports.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { ownerOf } from './rules/landing.ts'
import { loadWork, works } from './store.ts'
import { findInWorktree } from './worktrees.ts'

/** Looked for as a run ends, to spare a check and a review. A failure lets nothing through, since the merge looks again. */
export async function findConflicts(team: Team, dispatch: DispatchRow): Promise<Pick<HandIn, 'conflicts'>> {
  if (dispatch.handIn?.result?.status !== 'done') return {}
  return findInWorktree(team, dispatch, async (worktree) => {
    const [unmerged, moved] = [await team.worktrees.unmerged(worktree), await leftByMove(team, dispatch, worktree)]
    return { conflicts: [...new Set([...unmerged, ...moved])] }
  })
}

/** A move onto a new base leaves its conflicts in the work's branch, where git no longer counts them as such. */
export async function leftByMove(
  team: Team,
  { workId, assignmentId }: DispatchRow,
  worktree: Worktree,
): Promise<string[]> {
  // Only a work that was reopened can have been moved.
  if (works.get(team, workId).round === 0) return []
  const work = loadWork(team, workId ?? '')
  const isOwn = (path: string): boolean => (ownerOf(work, path)?.id ?? assignmentId) === assignmentId
  return (await team.worktrees.stillMarked(worktree)).filter(isOwn)
}
