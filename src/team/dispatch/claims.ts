// Where a dispatch runs, and what it needs for that.
import { realFolder } from '../../paths/folders.ts'
import { agentOf } from '../agents/store.ts'
import { groupOf, groups } from '../groups/store.ts'
import { isReadOnlyMember, permissionOf } from '../sessions/overrides.ts'
import type { Session } from '../sessions/store.ts'
import type { Needs } from './kinds.ts'
import type { Claim } from './pick.ts'
import type { Seat } from './seats.ts'
import { callsModel, discussions, usesReply, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'

/** A member's seat in the group's open discussions, which its other seats there start from. */
export function groupSeat(team: Team, groupId: string, agentId: string): Seat {
  const group = groupOf(team, groupId)
  const agent = agentOf(team, agentId)
  const [cwd, title] = [group.workspace || agent.workspace, `${agent.name} · ${group.title}`]
  return { key: `member:${groupId}:${agentId}`, kind: 'member', agent, groupId, cwd, title }
}

/** A member's run takes its agent, a slot and, as a writer, its folder. */
export function memberNeeds(team: Team, { agent, groupId, cwd }: Seat): Needs {
  const isReader = isReadOnlyMember(team, groupId ?? null, agent)
  return {
    exclusive: [agent.id],
    slot: true,
    workspace: isReader ? null : team.db.once(realFolder, cwd, () => realFolder(cwd)),
  }
}

/** It follows from the permission that the session has now, which `/permission` may have changed. */
export function isWriter(team: Team, session: Session): boolean {
  return !session.profile.readOnly && !team.host.isReadOnly(permissionOf(team, session))
}

export function claimFor(team: Team, dispatch: DispatchRow): Claim {
  const { id, agentId, groupId, workId, kind, free } = dispatch
  const { concurrency, parallelWorks: limit } = groups.get(team, groupId).settings
  // A captain is always there to answer, and a job that the human asks for, such as a commit, waits for no work.
  const place = workId === null || kind === 'captain' || free ? undefined : { groupId, workId, limit }
  const needs = { ...team.kinds[kind].needs(team, dispatch), place }
  if (!callsModel(dispatch)) return { id, agentId: null, group: null, ...needs }
  const group = { id: groupId, concurrency }
  const { used, allowance: granted } = discussions.get(team, dispatch.discussionId)
  const allowance = usesReply(dispatch) ? { id: dispatch.discussionId, left: granted - used } : undefined
  return { id, agentId, group, allowance, ...needs }
}
