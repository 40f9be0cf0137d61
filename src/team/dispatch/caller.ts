// Who is behind a tool's call. That comes from the session that really made it, never from an argument.
import type { Actor } from '../../contract/action.ts'
import type { Agent } from '../../contract/agents.ts'
import { refused } from '../../contract/errors.ts'
import { enabledAgent } from '../agents/store.ts'
import { availableMember } from '../groups/store.ts'
import { sessions, type Session } from '../sessions/store.ts'
import { dispatches, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'

interface MemberCall {
  team: Team
  actor: Actor
}

export function callingAgent(call: MemberCall): { session: Session; agent: Agent } {
  const session = sessions.get(call.team, sessionIdOf(call))
  return { session, agent: enabledAgent(call.team, session.agentId ?? '') }
}

/** The dispatch that the calling turn serves. A member that was removed or stopped has none. */
export function callingDispatch(call: MemberCall): DispatchRow {
  const { team } = call
  const turn = team.turns.get(sessionIdOf(call))
  const dispatch = dispatches.find(team, turn?.dispatchId ?? null)
  if (!dispatch || dispatch.forcedOutcome || turn?.forcedOutcome)
    throw refused('This turn was not dispatched by the group, so it can only answer here, in text.')
  availableMember(team, dispatch.groupId, dispatch.agentId)
  return dispatch
}

function sessionIdOf({ actor }: MemberCall): string {
  if (actor.kind !== 'member') throw new Error('Only a member has a session.')
  return actor.sessionId
}
