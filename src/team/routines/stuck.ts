// Whether a routine's run waits for the human, and so won't end by itself.
import { needsHuman } from '../../contract/faults.ts'
import { openDispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { admissionsOf, areParked, queueHold } from '../work/admission.ts'
import { openSteps, openWorks, requests, works, type WorkRow } from '../work/store.ts'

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
  if (request) return areStuck(team, openSteps(team, request))
  if (discussionId !== null)
    return areStuck(
      team,
      openDispatches(team).filter((each) => each.discussionId === discussionId),
    )
  const sessionId = team.runs.get(id)?.sessionId
  return team.prompts.values().some((prompt) => prompt.sessionId === sessionId)
}

function waitsForHuman(team: Team, work: WorkRow): boolean {
  const { id: workId, groupId, status } = work
  if (status !== 'queued') return areStuck(team, openSteps(team, { groupId, workId }))
  const admission = admissionsOf(team, groupId).get(workId)
  if (admission === 'predecessor') return waitsForHuman(team, works.get(team, work.after))
  if (queueHold(team, groupId)) return true
  if (admission !== 'turn') return admission !== 'starts'
  const ahead = openWorks(team, groupId)
  return ahead.length > 0 && ahead.every((other) => waitsForHuman(team, other))
}

/** A wait for a key or a balance parks nothing, since the next work would only meet the same fault. It is stuck all the same. */
function areStuck(team: Team, open: DispatchRow[]): boolean {
  return areParked(team, open) || open.some(({ fault }) => fault !== null && needsHuman(fault))
}
