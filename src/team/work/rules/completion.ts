// How a work ends.
import { say } from '../../../contract/phrase.ts'
import { headline } from '../../../text/clip.ts'
import { failedCheck, hasOutdatedCheck } from './evidence.ts'
import { tell } from './inbox.ts'
import { isPlanned, type Assignment, type Decision, type Work } from './work.ts'

/** Why the work can't be completed now, for the captain to read. */
export function completionBlockers(work: Work): string[] {
  const { inbox, question, brief, assignments, active } = work
  const isRunning = ({ id }: Assignment): boolean =>
    active.some(({ kind, assignmentId }) => assignmentId === id && kind !== 'check')
  return [
    ...assignments.filter(isRunning).map(({ key }) => `${key} is still running; end your turn and you will be woken.`),
    ...inbox.requests.map(({ messageId }) => `The human's message ${messageId} is not handled.`),
    inbox.notes.some(({ weight }) => weight === 'change') && "The human's edit of the goal is not acknowledged.",
    question !== null && 'Your question to the human is still open.',
    Boolean(brief?.obstacles.trim()) &&
      'Your brief names an obstacle. Have it dealt with, or "ask"; once it is gone, send a "brief" without it.',
    ...assignments.map((assignment) => blockerOf(work, assignment)),
  ].filter((blocker) => typeof blocker === 'string')
}

/** Takes a work that the captain has called complete as far as it can go, or back to open. */
export function advanceCompletion(decision: Decision): void {
  const { work, effects } = decision
  if (work.status === 'awaiting-acceptance') {
    if (work.assignments.some((each) => isPlanned(each) && each.state !== 'done')) reopen(work)
    else if (!work.needsAcceptance && work.inbox.requests.length + work.active.length === 0) work.status = 'completing'
  }
  if (work.status !== 'completing') return
  const blockers = completionBlockers(work)
  if (blockers.length > 0) {
    reopen(work)
    return tell(work.inbox, `Your "complete" did not take effect: ${blockers.join(' ')}`)
  }
  if (work.active.length > 0 || work.assignments.some(hasOutdatedCheck)) return

  if (work.finalReport !== null) {
    effects.push({ type: 'captain-says', text: work.finalReport, inItsTurn: false })
    work.brief = { progress: work.finalReport, next: '', obstacles: '', outdated: false }
    Object.assign(work, { finalReport: null, missing: null })
  }
  if (work.acceptedAt !== null) return closeAsAccepted(decision)
  if (!work.needsAcceptance) return close(decision, 'completed')
  work.status = 'awaiting-acceptance'
  const text = say(`Awaiting your acceptance: ${headline(work.goal)}`, `等待验收：${headline(work.goal)}`)
  effects.push({ type: 'notification', kind: 'acceptance', text })
}

/** An acceptance that waited for a check lapses, since what completes later is not what the human saw. */
export function reopen(work: Work): void {
  Object.assign(work, { status: 'open', finalReport: null, acceptedAt: null } satisfies Partial<Work>)
}

export function closeAsAccepted(decision: Decision): void {
  const { work, effects } = decision
  if (work.status !== 'completed') close(decision, 'completed')
  for (const assignment of work.assignments) if (assignment.state === 'done') assignment.accepted = true
  effects.push({ type: 'accepted' })
}

export function close({ work, effects }: Decision, status: 'completed' | 'stopped'): void {
  Object.assign(work, { status, question: null, finalReport: null } satisfies Partial<Work>)
  work.inbox = { ...work.inbox, captain: { is: 'idle' }, notes: [], mandate: false }
  if (status === 'stopped') work.acceptedAt = null
  else {
    if (work.repository !== null) work.chores.push('cleanup')
    const text = say(`Completed: ${headline(work.goal)}`, `已完成：${headline(work.goal)}`)
    effects.push(
      { type: 'notice', text: say('The work is completed.', '事项已完成。') },
      { type: 'notification', kind: 'completed', text },
    )
  }
  effects.push({ type: 'closed' })
}

function blockerOf({ settings }: Work, assignment: Assignment): string | null {
  const { key, state, ownerId } = assignment
  if (!isPlanned(assignment)) return null
  const failed = failedCheck(assignment)
  const why = failed ? `: the last run of its check failed (exit status ${failed.exitCode ?? 'none'})` : ''
  if (state === 'needs-human' || state === 'undone') return `${key} waits for the human${why}.`
  if (state === 'needs-decision') return `${key} is unfinished: assign what is left.`
  if (state !== 'done') return `${key} is not done (${state})${why}.`
  return hasOutdatedCheck(assignment) && !settings.available.includes(ownerId)
    ? `The check of ${key} is outdated and its owner is gone: assign it again.`
    : null
}
