// Where a dispatch runs, what it needs for that, and what holds it back.
import type { Hold } from '../../contract/groups.ts'
import { agentOf } from '../agents/store.ts'
import { realFolder } from '../files/folders.ts'
import { groupOf, groups } from '../groups/store.ts'
import { asMember, permissionOf } from '../sessions/overrides.ts'
import type { Seat } from '../sessions/seats.ts'
import type { Session } from '../sessions/store.ts'
import type { Team } from '../team.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { lastClosedWork, works } from '../work/store.ts'
import { worktreeOf } from '../work/worktrees.ts'
import type { Claim } from './pick.ts'
import { callsModel, discussions, usesReply, type DispatchRow } from './store.ts'

type Placed = Pick<DispatchRow, 'groupId' | 'agentId' | 'kind' | 'workId' | 'assignmentId'>

export function seatFor(team: Team, { groupId, agentId, kind, workId, assignmentId }: Placed): Seat {
  const group = groupOf(team, groupId)
  const agent = agentOf(team, agentId)
  const seat = { agent, groupId, cwd: group.workspace || agent.workspace, title: `${agent.name} · ${group.title}` }
  if (kind === 'captain') {
    const previous = lastClosedWork(team, groupId)
    const key = `captain:${groupId}:${agentId}:${previous?.id ?? ''}`
    return { ...seat, key, kind: 'captain', seenMessageId: previous?.lastMessageId ?? 0 }
  }
  if (workId === null) return { ...seat, key: `member:${groupId}:${agentId}`, kind: 'member' }
  const worktree = assignmentId === null ? null : worktreeOf(team, works.get(team, workId), assignmentId)
  return { ...seat, key: `worker:${workId}:${agentId}`, kind: 'worker', cwd: worktree?.path ?? seat.cwd }
}

/** It follows from the permission that the session has now, which `/permission` may have changed. */
export function isWriter(team: Team, session: Session): boolean {
  return !session.profile.readOnly && !team.host.isReadOnly(permissionOf(team, session))
}

export function claimFor(team: Team, dispatch: DispatchRow): Claim {
  const { id, agentId, groupId, kind } = dispatch
  const group = { id: groupId, concurrency: groups.get(team, groupId).settings.concurrency }
  const { used, allowance: granted } = discussions.get(team, dispatch.discussionId)
  const allowance = usesReply(dispatch) ? { id: dispatch.discussionId, left: granted - used } : undefined
  if (kind === 'captain')
    return { id, agentId, group, allowance, exclusive: [`captain:${groupId}`], slot: false, workspace: null }

  const seat = seatFor(team, dispatch)
  const writer = !team.host.isReadOnly(asMember(team, groupId, seat.agent).permission)
  const exclusive = kind === 'merge' ? [agentId, `merge:${dispatch.workId}`] : [agentId]
  const workspace = writer || !callsModel(dispatch) ? realFolder(seat.cwd) : null
  return { id, agentId, group, allowance, exclusive, slot: true, workspace }
}

/** What only the human can lift. */
export function holdOf(team: Team, dispatch: DispatchRow): Hold | null {
  const group = groups.get(team, dispatch.groupId)
  if (callsModel(dispatch) && isStoppedByBudget(team, group)) return 'budget'
  if (dispatch.free) return null
  const { used, allowance, interrupted } = discussions.get(team, dispatch.discussionId)
  if (usesReply(dispatch) && used >= allowance) return 'allowance'
  if (group.paused) return 'paused'
  return interrupted ? 'interrupted' : null
}
