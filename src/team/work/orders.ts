import type { Team } from '../team.ts'
import { isBusy, withdrawQueued } from './advance.ts'
import { assignments, moveAssignment, reviseWork, type AssignmentRow } from './store.ts'

/**
 * Gives an assignment new orders and has it run under them. A run in flight goes on, completes nothing, and holds
 * the new one back until it has exited.
 */
export function reorder(team: Team, assignment: AssignmentRow, patch: Partial<AssignmentRow>): void {
  withdrawQueued(team, assignment)
  moveAssignment(team, assignment.id, 'pending', { ...patch, revision: assignment.revision + 1, accepted: false })
  reopen(team, assignment.workId)
}

/** Changes an assignment's record. It runs again only if it is running now. */
export function amend(team: Team, assignment: AssignmentRow, patch: Partial<AssignmentRow>): void {
  withdrawQueued(team, assignment)
  const current = assignments.get(team, assignment.id)
  if (current.state === 'running' && isBusy(team, current)) return reorder(team, current, patch)
  // A check or review in flight is of the same result, and stands.
  assignments.update(team, current.id, { ...patch, revision: current.revision + (isBusy(team, current) ? 0 : 1) })
  reviseWork(team, current.workId)
}

export function reopen(team: Team, workId: string): void {
  reviseWork(team, workId, { status: 'open', finalReport: null })
}
