// What follows from a work's state. It runs after every event, so no event has to think of its consequences.
import { say } from '../../../contract/phrase.ts'
import { askCaptain, isVerifying, restart } from './attempts.ts'
import { advanceCompletion } from './completion.ts'
import { hasLostItsBasis, stageOf } from './evidence.ts'
import { halt, haltIfUnavailable, holdsPlan, tell } from './inbox.ts'
import { captainTurn, isAtRest, stepOf } from './wanted.ts'
import { isBusy, isClosed, type Assignment, type Decision, type Work } from './work.ts'

const NOTHING_TO_DO = say(
  'The captain ended its turn with nothing running and nothing asked, even after a reminder. Tell it what to do, or continue.',
  '提醒之后，队长仍然既没有安排运行，也没有提问。请告诉它该做什么，或选择继续。',
)

const UNHANDLED = say(
  'The captain has not acted on what you wrote, even after a reminder, and the plan waits for that. Continue to have it try again.',
  '提醒之后，队长仍未处理你的消息，计划因此暂停。继续即可让它再试。',
)

const REMINDER =
  'Your last turn left nothing running and nothing asked, so the work stands still. Text moves nothing: call cohort_command now.'

export function advance(decision: Decision): void {
  const { work } = decision
  restartWhatLostItsBasis(work)
  if (isClosed(work) || work.status === 'queued') return
  for (const assignment of work.assignments) if (isVerifying(assignment)) moveToStage(work, assignment)
  advanceCompletion(decision)
  for (const assignment of work.assignments) reportIfStranded(decision, assignment)
  advanceCaptain(decision)
}

/** Each restart takes the basis from that assignment's own successors. */
function restartWhatLostItsBasis(work: Work): void {
  for (let stale; (stale = work.assignments.find((each) => hasLostItsBasis(work, each)));) {
    const wasEdited = stale.basis?.requirements !== stale.requirements
    restart(stale, wasEdited ? null : 'What it builds on has changed. Bring your work in line with the results above.')
    if (!wasEdited) tell(work.inbox, `${stale.key}: what it builds on has changed, so it runs again.`)
  }
}

function moveToStage(work: Work, assignment: Assignment): void {
  const stage = stageOf(work, assignment)
  if (stage === assignment.state || (stage === 'done' && (assignment.held || isBusy(work, assignment)))) return
  assignment.state = stage
  if (stage === 'done') tell(work.inbox, `${assignment.key} is done.`)
}

function reportIfStranded(decision: Decision, assignment: Assignment): void {
  const { work } = decision
  if (assignment.state === 'running' && !isBusy(work, assignment))
    return askCaptain(decision, assignment, 'its run ended, and Cohort could not record how.')
  const step = stepOf(work, assignment)
  // A merge or revert needs nobody's rights.
  if (!step || step.kind === 'merge' || step.kind === 'revert' || work.settings.available.includes(step.agentId)) return
  const role = step.kind === 'review' ? 'reviewer' : 'owner'
  askCaptain(decision, assignment, `its ${role} is no longer available. Name another member.`)
}

function advanceCaptain({ work, effects }: Decision): void {
  const { inbox } = work
  if (work.active.some(({ kind }) => kind !== 'captain')) inbox.reminded = false
  const hasNothingToDo = work.status === 'open' && isAtRest(work) && inbox.notes.every(({ read }) => read)
  if (inbox.captain.is === 'halted' && inbox.captain.cause === 'nothing-to-do' && !hasNothingToDo)
    inbox.captain = { is: 'idle' }
  if (captainTurn(work)) haltIfUnavailable(inbox, effects, work.settings)
  else if (inbox.captain.is === 'idle' && hasNothingToDo) {
    if (inbox.reminded) return halt(inbox, effects, 'nothing-to-do', holdsPlan(inbox) ? UNHANDLED : NOTHING_TO_DO)
    inbox.reminded = true
    tell(inbox, REMINDER, 'decision')
    haltIfUnavailable(inbox, effects, work.settings)
  }
}
