// Taking up a run that failed through no fault of its orders. That uses no repeat, and needs no captain.
import { claimsDone, restart, verify } from './attempts.ts'
import { tell } from './inbox.ts'
import type { Assignment, Work } from './work.ts'

/** Whether it stands where the failed run of that attempt left it. */
export function awaitsRetry(
  assignment: Pick<Assignment, 'attempt' | 'state' | 'escalation'>,
  attempt: number | null,
): boolean {
  const { state, escalation } = assignment
  const isStuck = state === 'needs-decision' || (state === 'needs-human' && escalation !== 'unknown-effects')
  return isStuck && assignment.attempt === attempt
}

export function retry({ inbox }: Work, assignment: Assignment): void {
  const about = `${assignment.key}: `
  inbox.notes = inbox.notes.filter(({ text, weight }) => weight !== 'decision' || !text.startsWith(about))
  tell(inbox, `${about}the human has had its failed run made again.`)
  takeUp(assignment)
}

/** Goes on with the run that was cut short: its owner's, or, if there is a result, its reviewer's. */
export function takeUp(assignment: Assignment): void {
  if (claimsDone(assignment)) verify(assignment)
  else restart(assignment, assignment.feedback)
}
