import { isDeepStrictEqual } from 'node:util'
import { say, type Phrase } from '../../../contract/phrase.ts'
import { advance } from './advance.ts'
import { obeyCaptain } from './captain.ts'
import { close } from './completion.ts'
import type { WorkEvent } from './events.ts'
import { outdateByFiles } from './evidence.ts'
import { obeyHuman } from './human.ts'
import { applyToInbox, handle, meantBy } from './inbox.ts'
import { NOT_LANDED, obeyLanding } from './landing.ts'
import { retry, takeUp } from './retry.ts'
import { endStep, restoreRun, returnStep, startStep } from './steps.ts'
import { waitsFor } from './wanted.ts'
import { byId, isClosed, type Assignment, type Decision, type Inbox, type Step, type Work } from './work.ts'

export const PLAN_WAITS = say('The plan waits for your approval.', '计划等待你批准。')

export function predecessorLost({ number }: Pick<Work, 'number'>): Phrase {
  return say(
    `Work ${number} comes after a work that was stopped or discarded, and waits for you.`,
    `事项 ${number} 所接续的事项已停止或已丢弃，等待你处理。`,
  )
}

/** The one transition function of a work. It changes nothing that it is given, and throws to refuse the event. */
export function decide(work: Work, event: WorkEvent): Decision {
  const decision: Decision = { work: structuredClone(work), effects: [] }
  apply(decision, event)
  advance(decision)
  if (awaitsApproval(decision.work) && !awaitsApproval(work))
    decision.effects.push({ type: 'notification', kind: 'approval', text: PLAN_WAITS })
  countRevisions(work, decision.work)
  return decision
}

export function newWork(
  inbox: Inbox,
  given: Pick<
    Work,
    'id' | 'groupId' | 'number' | 'after' | 'predecessor' | 'goal' | 'missing' | 'repository' | 'active' | 'settings'
  > &
    Partial<Pick<Work, 'ownChecks'>>,
): Work {
  const { project } = given.settings
  return {
    ownChecks: [],
    ...given,
    status: 'queued',
    changes: [],
    brief: null,
    reports: [],
    question: null,
    finalReport: null,
    project,
    round: 0,
    proof: null,
    failedProofs: 0,
    needsAcceptance: project.needsAcceptance,
    acceptedAt: null,
    discarded: false,
    landing: NOT_LANDED,
    revision: 0,
    chores: [],
    deleted: [],
    inbox,
    assignments: [],
  }
}

function apply(decision: Decision, event: WorkEvent): void {
  const { work, effects } = decision
  const { inbox } = work
  const canChange = work.status !== 'awaiting-acceptance'
  switch (event.type) {
    case 'admitted':
      work.status = 'open'
      return handle(inbox, effects, meantBy(inbox, event.messageId), 'taken')
    case 'abandoned':
      if (isClosed(work)) return
      return void effects.push({ type: 'notification', kind: 'attention', text: predecessorLost(work) })
    case 'message':
      if (work.brief) work.brief.outdated = true
      return applyToInbox(inbox, effects, event, canChange)
    case 'commanded':
      return obeyCaptain(decision, event.orders)
    case 'started':
    case 'returned':
    case 'ended': {
      const { step } = event
      if (event.type === 'started') work.active = [...without(work.active, step), step]
      // A queued step can be cancelled while another of its kind is under way.
      else if (event.type === 'returned' || event.ending.hasStarted) work.active = without(work.active, step)
      if (step.kind === 'captain' && !isClosed(work)) applyToInbox(inbox, effects, event, canChange)
      if (event.type === 'ended') return endStep(decision, step, event.ending)
      return event.type === 'started' ? startStep(work, step) : returnStep(work, step)
    }
    case 'stopped':
      if (isClosed(work)) return
      applyToInbox(inbox, effects, event, canChange)
      return close(decision, 'stopped')
    case 'read':
    case 'continued':
    case 'restarted':
    case 'settings-changed':
      return applyToInbox(inbox, effects, event, canChange)
    case 'files-changed':
      return outdateByFiles(work, event.change)
    case 'run-restored':
      return restoreRun(decision, event)
    case 'effects-confirmed': {
      const assignment = byId(work, event.assignmentId)
      if (assignment.escalation === 'unknown-effects') takeUp(assignment)
      return
    }
    case 'retried':
      return retry(work, byId(work, event.assignmentId))
    case 'apply-asked':
    case 'changes-requested':
    case 'discard-asked':
      return obeyLanding(decision, event)
    default:
      return obeyHuman(decision, event)
  }
}

/** A work has at most one step of a kind under way for each assignment, and one for itself. */
function without(active: Step[], { kind, assignmentId }: Step): Step[] {
  return active.filter((other) => other.kind !== kind || other.assignmentId !== assignmentId)
}

function awaitsApproval(work: Work): boolean {
  return waitsFor(work).some((waiting) => waiting.for === 'plan-approval')
}

/** A revision changes with whatever a form relies on, so that one opened before is refused. */
function countRevisions(before: Work, after: Work): void {
  const earlier = new Map(before.assignments.map((assignment) => [assignment.id, termsOf(assignment)]))
  for (const assignment of after.assignments)
    if (earlier.has(assignment.id) && !isDeepStrictEqual(earlier.get(assignment.id), termsOf(assignment)))
      assignment.revision++
  if (!isDeepStrictEqual(formOf(before), formOf(after))) after.revision++
}

function termsOf({ requirements, ownerId, reviewerId, check, after, attempt, state }: Assignment): unknown {
  return [requirements, ownerId, reviewerId, check, after, attempt, state === 'draft']
}

function formOf({ goal, after, changes, question, needsAcceptance, status, assignments }: Work): unknown {
  return [goal, after, changes, question, needsAcceptance, status, assignments.map(termsOf)]
}
