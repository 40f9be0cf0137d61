// How a work ends.
import { say } from '../../../contract/phrase.ts'
import { NO_RUNS } from '../../../contract/proof.ts'
import type { Ending } from './events.ts'
import { failedCheck, hasOutdatedCheck } from './evidence.ts'
import { tell } from './inbox.ts'
import { announceEnd, describeProof } from './verdict-words.ts'
import { endsByAsking, findingOf, needsProof, raisesDoubt, readProof } from './verdict.ts'
import { isClosed, isPlanned, type Assignment, type Decision, type Step, type Work } from './work.ts'

const FAILED_PROOF =
  'Your "complete" did not take effect: the result fails the project\'s checks. "assign" a fix of the cause, with the output in its requirements. If the goal contradicts a check, "ask".'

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
    else if ((needsProof(work) || !endsByAsking(work)) && work.inbox.requests.length + work.active.length === 0)
      work.status = 'completing'
  }
  if (work.status !== 'completing') return
  // A message may be only a question, which takes nothing back.
  const isCaptainDue = work.inbox.captain.is === 'called' || work.active.some(({ kind }) => kind === 'captain')
  if (work.inbox.requests.length > 0 && isCaptainDue) return
  const blockers = completionBlockers(work)
  if (blockers.length > 0) {
    reopen(work)
    return tell(work.inbox, `Your "complete" did not take effect: ${blockers.join(' ')}`)
  }
  if (work.active.length > 0 || work.assignments.some(hasOutdatedCheck) || needsProof(work)) return

  if (work.finalReport !== null) {
    effects.push({ type: 'captain-says', text: work.finalReport, inItsTurn: false })
    work.brief = { progress: work.finalReport, next: '', obstacles: '', outdated: false }
    Object.assign(work, { finalReport: null, missing: null })
  }
  if (work.acceptedAt !== null) return closeAsAccepted(decision)
  if (!endsByAsking(work)) return close(decision, 'completed')
  Object.assign(work, { status: 'awaiting-acceptance', failedProofs: 0 } satisfies Partial<Work>)
  effects.push(...announceEnd(work))
}

/** A result that fails goes back to the captain while it has repeats left, and after that to the human. */
export function takeProof({ work, effects }: Decision, { attempt }: Step, { state, reason, proof }: Ending): void {
  // One that a crash cut off is still wanted, and so is made again after Resume.
  if (isClosed(work) || state === 'interrupted' || attempt === null) return
  const obstacle =
    state === 'cancelled' || !reason ? ({ kind: 'cancelled' } as const) : ({ kind: 'no-copy', reason } as const)
  const accepted = work.acceptedAt !== null && work.proof && readProof(work.proof)
  work.proof = { ...(state === 'completed' && proof ? proof : { ...NO_RUNS, obstacle }), round: attempt }
  // An acceptance that waited for the checks holds unless they have found a new doubt.
  if (accepted === findingOf(work)) return
  if (raisesDoubt(work)) work.acceptedAt = null
  if (findingOf(work) !== 'failed' || work.failedProofs >= work.settings.repeatsMax) return
  work.failedProofs++
  const { en, zh } = describeProof(work.proof)
  const text = say(`The result goes back to the captain. ${en}`, `结果已退回队长。${zh}`)
  effects.push({ type: 'notice', text, tone: 'error' })
  reopen(work)
  tell(work.inbox, FAILED_PROOF, 'decision')
}

/** An acceptance that waited for a check lapses, since what completes later is not what the human saw. */
export function reopen(work: Work): void {
  if (work.status !== 'open') work.round++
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
    effects.push(...announceEnd(work))
  }
  effects.push({ type: 'closed' })
}

function blockerOf({ settings }: Work, assignment: Assignment): string | null {
  const { key, state, ownerId } = assignment
  if (!isPlanned(assignment)) return null
  const failed = failedCheck(assignment)
  const why = failed
    ? `: the last run of ${failed.command === assignment.check ? 'its check' : JSON.stringify(failed.command)} failed (exit status ${failed.exitCode ?? 'none'})`
    : ''
  if (state === 'needs-human' || state === 'undone') return `${key} waits for the human${why}.`
  if (state === 'needs-decision') return `${key} is unfinished: assign what is left.`
  if (state !== 'done') return `${key} is not done (${state})${why}.`
  return hasOutdatedCheck(assignment) && !settings.available.includes(ownerId)
    ? `The check of ${key} is outdated and its owner is gone: assign it again.`
    : null
}
