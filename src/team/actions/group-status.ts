import { LOGGED_DISCUSSIONS, type GroupStatus } from '../../contract/groups.ts'
import { discussions, dispatches, openDispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { toDispatch } from '../dispatch/view.ts'
import { groups } from '../groups/store.ts'
import { judge } from '../work/rules/verdict-words.ts'
import { latestWork, liveWorks } from '../work/store.ts'
import { workState, toWorkSummaries } from '../work/view.ts'
import { needsOf } from './needs.ts'

const RECENT_DISPATCHES = { least: 50, most: 200 }

export function statusOf(team: Team, groupId: string): GroupStatus {
  const { paused } = groups.get(team, groupId)
  const recent = dispatches
    .where(team, 'groupId = ? ORDER BY rowid DESC LIMIT ?', groupId, dispatchesToShow(team, groupId))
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
    work: work
      ? { id: work.id, state: workState(team, work), goal: work.goal, brief: work.brief, ...judge(work) }
      : null,
    works: toWorkSummaries(team, groupId, liveWorks(team, groupId)),
    needs: needsOf(team, groupId),
  }
}

/** Enough to cover the discussions of the dispatch log. */
function dispatchesToShow(team: Team, groupId: string): number {
  const latest = team.db
    .all<{ discussionId: string }>(
      'SELECT discussionId FROM dispatches WHERE groupId = ? ORDER BY rowid DESC LIMIT ?',
      groupId,
      RECENT_DISPATCHES.most,
    )
    .map(({ discussionId }) => discussionId)
  const logged = [...new Set(latest)].slice(0, LOGGED_DISCUSSIONS)
  return Math.max(RECENT_DISPATCHES.least, latest.findLastIndex((id) => logged.includes(id)) + 1)
}
