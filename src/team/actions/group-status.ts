import type { GroupStatus } from '../../contract/groups.ts'
import { discussions, dispatches, openDispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { toDispatch } from '../dispatch/view.ts'
import { groups } from '../groups/store.ts'
import { latestWork } from '../work/store.ts'
import { workState } from '../work/view.ts'
import { needsOf } from './needs.ts'

const RECENT_DISPATCHES = 50

export function statusOf(team: Team, groupId: string): GroupStatus {
  const { paused } = groups.get(team, groupId)
  const recent = dispatches
    .where(team, 'groupId = ? ORDER BY rowid DESC LIMIT ?', groupId, RECENT_DISPATCHES)
    .toReversed()
  const older = openDispatches(team, groupId).filter((open) => !recent.some(({ id }) => id === open.id))
  const rows = [...older, ...recent]
  const work = latestWork(team, groupId)
  return {
    paused,
    dispatches: rows.map((row) => toDispatch(team, row)),
    discussions: Array.from(new Set(rows.map((row) => row.discussionId)), (id) => {
      const { used, allowance } = discussions.get(team, id)
      return { id, used, allowance }
    }),
    work: work ? { id: work.id, state: workState(team, work), goal: work.goal } : null,
    needs: needsOf(team, groupId),
  }
}
