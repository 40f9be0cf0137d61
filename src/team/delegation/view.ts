// Delegations as the page shows them.
import type { Need } from '../../contract/groups.ts'
import type { Delegation } from '../../contract/oversight.ts'
import { say } from '../../contract/phrase.ts'
import type { Team } from '../dispatch/team.ts'
import { sessions } from '../sessions/store.ts'
import { delegations } from './delegate.ts'

const LISTED = 50

export function listDelegations(team: Team): Delegation[] {
  const asking = new Set(Array.from(team.prompts.values(), ({ sessionId }) => sessionId))
  return delegations.where(team, 'true ORDER BY rowid DESC LIMIT ?', LISTED).map((delegation) => {
    const { state, sessionId } = delegation
    if (state !== 'running') return delegation
    return { ...delegation, state: sessionId === null ? 'queued' : asking.has(sessionId) ? 'waiting' : state }
  })
}

/** The cards of ordinary sessions. Those of Cohort's own are needs like any other question. */
export function delegationNeeds(team: Team): Need[] {
  const callers = new Set(delegations.where(team, "state IN ('asking', 'running')").map((each) => each.callerSessionId))
  const text = say('A delegation waits for your approval', '一项委派等待你批准')
  return [...team.prompts.values()]
    .filter(({ sessionId }) => callers.has(sessionId) && !sessions.find(team, sessionId))
    .map((prompt) => ({ id: prompt.id, kind: 'prompt', text, groupId: null, agentIds: [], prompt }))
}
