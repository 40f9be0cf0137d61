// The ways in which an assignment goes back: to its owner, to the captain, or to the human.
import { say, type Phrase } from '../../../contract/phrase.ts'
import { tell } from './inbox.ts'
import type { Assignment, Decision } from './work.ts'

/**
 * Ends the present attempt. What spoke for it lapses, while what spoke against it stays on show. A run in flight goes
 * on and completes nothing, and every successor that has started loses its basis.
 */
export function endAttempt(assignment: Assignment, state: 'pending' | 'undone' | 'dropped'): void {
  const { checkRun, review } = assignment
  Object.assign(assignment, {
    state,
    attempt: assignment.attempt + 1,
    basis: null,
    escalation: null,
    accepted: false,
    undoneRuns: [],
    checkRun: checkRun?.exitCode === 0 ? null : checkRun,
    review: review?.verdict === 'approve' ? null : review,
  } satisfies Partial<Assignment>)
}

/** `feedback` tells the owner why it has come back. */
export function restart(assignment: Assignment, feedback: string | null): void {
  endAttempt(assignment, 'pending')
  assignment.feedback = feedback
}

/** Its result stands, and goes on to whatever it still lacks. Which stage that is, is derived. */
export function verify(assignment: Assignment): void {
  assignment.state = 'checking'
  assignment.escalation = null
}

/** Has it run again, or hands it to the human if it has been repeated as often as allowed. */
export function repeat({ work, effects }: Decision, assignment: Assignment, feedback: string | null): void {
  const { key, repeats } = assignment
  if (repeats < work.settings.repeatsMax) {
    assignment.repeats++
    return restart(assignment, feedback)
  }
  escalate(assignment, 'repeats-spent')
  assignment.feedback = feedback
  const text = say(
    `"${key}" has not passed after ${repeats + 1} ${repeats === 0 ? 'attempt' : 'attempts'}, and waits for you.`,
    `“${key}”尝试 ${repeats + 1} 次后仍未通过，等待你处理。`,
  )
  effects.push({ type: 'notice', text, tone: 'error' }, { type: 'notification', kind: 'attention', text })
  tell(work.inbox, `${key} has used up its repeats and waits for the human.`)
}

export function escalate(assignment: Assignment, escalation: NonNullable<Assignment['escalation']>): void {
  Object.assign(assignment, { state: 'needs-human', escalation, accepted: false } satisfies Partial<Assignment>)
}

export function awaitsCheck({ key }: Assignment): Phrase {
  return say(
    `"${key}" was cut off in a call that may have taken effect. It goes on once you have checked that call.`,
    `“${key}”在一次调用中途被中断，该调用可能已生效。你核实该调用后它将继续。`,
  )
}

export function askCaptain({ work }: Decision, assignment: Assignment, problem: string): void {
  Object.assign(assignment, {
    state: 'needs-decision',
    escalation: null,
    accepted: false,
  } satisfies Partial<Assignment>)
  tell(work.inbox, `${assignment.key}: ${problem}`, 'decision')
}

/** Whether it has a result that is on its way to done, or there. */
export function isVerifying({ state }: Assignment): boolean {
  return state === 'checking' || state === 'reviewing' || state === 'merging' || state === 'done'
}

/** Whether it stands still until somebody decides. */
export function isStuck({ state }: Assignment): boolean {
  return state === 'needs-decision' || state === 'needs-human' || state === 'undone'
}

/** Whether its owner has handed in "done" for the present attempt. */
export function claimsDone({ result, basis }: Assignment): boolean {
  return basis !== null && result?.status === 'done'
}
