import { mentionOf } from '../agents/store.ts'
import { openDispatches, type DispatchRow } from '../dispatch/store.ts'
import { isAvailable } from '../groups/store.ts'
import type { Team } from '../team.ts'
import { assignmentsOf, checkPassed, inputs, type AssignmentRow, type WorkRow } from './store.ts'

/** Why the work can't be completed now, for the captain to read. Dispatches for which `ignores` holds don't count. */
export function completionBlockers(team: Team, work: WorkRow, ignores: (dispatch: DispatchRow) => boolean): string[] {
  const running = openDispatches(team, work.groupId).filter((dispatch) => !ignores(dispatch))
  const unhandled = inputs.where(team, 'groupId = ?', work.groupId)
  return [
    ...running.map(
      ({ agentId }) => `${mentionOf(team, agentId)} is still queued or running; end your turn and you will be woken.`,
    ),
    ...unhandled.map(({ id }) => `The human's message ${id} is not handled.`),
    ...(work.question === null ? [] : ['Your question to the human is still open.']),
    ...assignmentsOf(team, work.id).flatMap((assignment) => blockerOf(team, assignment) ?? []),
  ]
}

function blockerOf(team: Team, assignment: AssignmentRow): string | null {
  const { key, state, check, checkRun, reviewerId, review, accepted, groupId, ownerId } = assignment
  if (state === 'draft' || (state === 'done' && accepted)) return null
  if (state === 'needs-human') return `${key} waits for the human.`
  if (state === 'needs-decision') return `${key} is unfinished: assign what is left.`
  if (state !== 'done') return `${key} is not done (${state}).`
  if (check !== null && !checkPassed(assignment)) return `The check of ${key} has not passed.`
  if (checkRun?.outdated && !isAvailable(team, groupId, ownerId))
    return `The check of ${key} is outdated and its owner is gone: assign it again.`
  return reviewerId !== null && review?.verdict !== 'approve' ? `The review of ${key} has not approved it.` : null
}
