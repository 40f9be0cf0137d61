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
  const { id, agentId, groupId, kind } = dispatch
  const needs = team.kinds[kind].needs(team, dispatch)
  if (!callsModel(dispatch)) return { id, agentId: null, group: null, ...needs }
  const group = { id: groupId, concurrency: groups.get(team, groupId).settings.concurrency }
  const { used, allowance: granted } = discussions.get(team, dispatch.discussionId)
  const allowance = usesReply(dispatch) ? { id: dispatch.discussionId, left: granted - used } : undefined
  return { id, agentId, group, allowance, ...needs }
}
