// What should be queued for a work, and what it waits for. Both are functions of the work alone.
import { hasOutdatedCheck } from './evidence.ts'
import { calledTurn, holdsPlan, inState } from './inbox.ts'
import { endsByAsking, needsProof } from './verdict.ts'
import { byKey, isBusy, isClosed, isPlanned, type Assignment, type Step, type Work } from './work.ts'

export type Waiting =
  | { for: 'command-mode' | 'predecessor' | 'answer' | 'acceptance' }
  | { for: 'plan-approval'; assignments: Assignment[] }
  | { for: 'decision' | 'release'; assignment: Assignment }

/** The runs and jobs that should be queued now. Anything else that is queued for the work is withdrawn. */
export function wanted(work: Work): Step[] {
  const captain = captainTurn(work)
  return [...assignmentSteps(work), ...proofSteps(work), ...choreSteps(work), ...(captain ? [captain] : [])]
}

/** What only the human can give. */
export function waitsFor(work: Work): Waiting[] {
  if (isClosed(work)) return []
  const waits: Waiting[] = work.predecessor === 'abandoned' ? [{ for: 'predecessor' }] : []
  if (work.status === 'queued') return waits
  if (!work.settings.commandMode) waits.push({ for: 'command-mode' })
  if (work.question !== null) waits.push({ for: 'answer' })
  if (work.status === 'awaiting-acceptance' && endsByAsking(work)) waits.push({ for: 'acceptance' })
  const unfinished = work.assignments.filter((each) => isPlanned(each) && each.state !== 'done')
  const unapproved = unfinished.filter((each) => !isApproved(work, each))
  if (unapproved.length > 0) waits.push({ for: 'plan-approval', assignments: unapproved })
  for (const assignment of unfinished) {
    if (assignment.state === 'needs-human' || assignment.state === 'undone') waits.push({ for: 'decision', assignment })
    else if (assignment.held) waits.push({ for: 'release', assignment })
  }
  return waits
}

/** Nothing runs, nothing could, and the human is not asked for anything. A message that is left lying may be their answer. */
export function isAtRest(work: Work): boolean {
  const isAsking = waitsFor(work).length > 0 && inState(work.inbox, 'unclassified').length === 0
  return work.active.length === 0 && assignmentSteps(work).length === 0 && !isAsking
}

/** The captain is woken when it is called, for a decision, or when all has come to rest and it has something to hear. */
export function captainTurn(work: Work): Step | null {
  const { inbox, settings, active } = work
  if (!isLive(work) || inbox.captain.is === 'halted') return null
  if (inbox.captain.is === 'called') return calledTurn(inbox, settings)
  if (work.status !== 'open' || active.some(({ kind }) => kind === 'captain')) return null
  const unread = inbox.notes.filter(({ read }) => !read)
  const isNeeded = unread.some(({ weight }) => weight !== 'news') || (unread.length > 0 && isAtRest(work))
  return isNeeded ? step('captain', settings.captainId, null) : null
}

/** The next step of one assignment, if it can take one. */
export function stepOf(work: Work, assignment: Assignment): Step | null {
  const { state, ownerId, reviewerId, after, held, onBranch } = assignment
  if (isBusy(work, assignment)) return null
  if (onBranch === 'to-revert') return step('revert', ownerId, assignment, true)
  if (!isLive(work) || work.predecessor === 'abandoned') return null
  if (work.status === 'completing' && hasOutdatedCheck(assignment)) return step('check', ownerId, assignment)
  if (held || !isApproved(work, assignment)) return null
  switch (state) {
    case 'pending': {
      const isReady = !holdsPlan(work.inbox) && after.every((key) => byKey(work, key)?.state === 'done')
      const needsSetup = work.repository !== null && work.project.setup !== '' && assignment.setup === null
      return isReady ? step(needsSetup ? 'setup' : 'assignment', ownerId, assignment) : null
    }
    case 'checking':
      return step('check', ownerId, assignment)
    case 'reviewing':
      return reviewerId === null ? null : step('review', reviewerId, assignment)
    case 'merging':
      return step('merge', ownerId, assignment)
    default:
      return null
  }
}

function assignmentSteps(work: Work): Step[] {
  return work.assignments.flatMap((assignment) => stepOf(work, assignment) ?? [])
}

function proofSteps(work: Work): Step[] {
  const { status, active, assignments, settings, round } = work
  const isDue = status === 'completing' && isLive(work) && active.length === 0 && !assignments.some(hasOutdatedCheck)
  return isDue && needsProof(work) ? [{ ...step('verify', settings.captainId, null), attempt: round }] : []
}

/** Nothing is removed while anything may still be using it. */
function choreSteps({ chores, active, settings }: Work): Step[] {
  return chores
    .filter((kind) => !active.some((other) => other.kind === kind || kind === 'discard'))
    .map((kind) => step(kind, settings.captainId, null, true))
}

function isLive(work: Work): boolean {
  return work.status !== 'queued' && !isClosed(work) && work.settings.commandMode
}

function isApproved({ settings }: Work, { approved }: Assignment): boolean {
  return approved || !settings.planApproval
}

function step(kind: Step['kind'], agentId: string, assignment: Assignment | null, free = false): Step {
  const { id: assignmentId = null, attempt = null } = assignment ?? {}
  return { kind, agentId, assignmentId, attempt, sourceMessageId: null, free }
}
