// Whether a routine's run waits for the human, and so won't end by itself.
import { openDispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { admissionsOf, areParked, isParked, queueHold } from '../work/admission.ts'
import { openSteps, requests, works, type WorkRow } from '../work/store.ts'

/** What a run follows. In a group, that is its discussion, its message to a captain, or the work that it queued. */
export interface Followed {
  id: string
  discussionId: string | null
  requestId: number | null
  workId: string | null
}

export function isStuck(team: Team, { id, discussionId, requestId, workId }: Followed): boolean {
  const request = requests.find(team, requestId)
  const work = works.find(team, workId ?? request?.workId ?? null)
  if (work) return waitsForHuman(team, work)
  if (request) return areParked(team, openSteps(team, request))
  if (discussionId !== null)
    return areParked(
      team,
      openDispatches(team).filter((each) => each.discussionId === discussionId),
    )
  const sessionId = team.runs.get(id)?.sessionId
  return team.prompts.values().some((prompt) => prompt.sessionId === sessionId)
}

function waitsForHuman(team: Team, work: WorkRow): boolean {
  if (work.status !== 'queued') return isParked(team, work)
  const admission = admissionsOf(team, work.groupId).get(work.id)
  if (admission === 'predecessor') return waitsForHuman(team, works.get(team, work.after))
  return queueHold(team, work.groupId) !== null || (admission !== 'starts' && admission !== 'turn')
}
