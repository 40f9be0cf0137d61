// What the start and the end of a run or job mean for its work. Evidence is written here and nowhere else.
import type { NamedRun } from '../../../contract/checks.ts'
import { say } from '../../../contract/phrase.ts'
import { clip, headline } from '../../../text/clip.ts'
import {
  askCaptain,
  awaitsCheck,
  endAttempt,
  escalate,
  isStuck,
  isVerifying,
  repeat,
  restart,
  verify,
} from './attempts.ts'
import { reopen, takeProof } from './completion.ts'
import type { Ending, WorkEvent } from './events.ts'
import { basisOf, outdateByFiles, outdateByLook, outdateByMerge, outdateReviews, standingPaths } from './evidence.ts'
import { tell } from './inbox.ts'
import { endChore } from './landing.ts'
import { byId, isClosed, type Assignment, type Decision, type Step, type Work } from './work.ts'

export function startStep(work: Work, { kind, assignmentId }: Step): void {
  if (kind !== 'assignment') return
  const assignment = byId(work, assignmentId)
  assignment.state = 'running'
  assignment.basis = basisOf(work, assignment)
  if (assignment.onBranch === 'all') assignment.onBranch = 'part'
}

export function returnStep(work: Work, { kind, assignmentId }: Step): void {
  const assignment = kind === 'assignment' ? byId(work, assignmentId) : null
  if (assignment?.state === 'running') Object.assign(assignment, { state: 'pending', basis: null })
}

export function endStep(decision: Decision, step: Step, ending: Ending): void {
  const { work } = decision
  const { workspace, paths, report, kept = {} } = ending
  const isWellEnded = ending.state === 'completed'
  if (workspace !== null && paths !== null && !isClosed(work)) outdateByFiles(work, { folder: workspace, paths })
  for (const assignment of work.assignments) assignment.kept = kept[assignment.id] ?? assignment.kept
  // Checks that write files would outdate each other for ever, so only a look before completion counts against them.
  if (!isClosed(work)) outdateReviews(work, ending)
  switch (step.kind) {
    case 'captain':
      if (isClosed(work)) return
      // A report that comes with no look, as after a crash, can rely on no check.
      outdateByLook(work, report === undefined ? ending : { trees: {}, ...ending })
      if (!isWellEnded || report === undefined) return
      return void Object.assign(work, { status: 'completing', finalReport: report } satisfies Partial<Work>)
    case 'apply':
    case 'rebase':
    case 'discard':
    case 'cleanup':
      return endChore(decision, step.kind, ending)
    case 'verify':
      return takeProof(decision, step, ending)
    case 'revert':
      return endRevert(decision, byId(work, step.assignmentId), ending)
    default:
      return endAssignmentStep(decision, step, byId(work, step.assignmentId), ending)
  }
}

/** An undone result is not done, and runs again only if the human says so. Redoing all that was undone brings it back. */
export function restoreRun({ work }: Decision, event: Extract<WorkEvent, { type: 'run-restored' }>): void {
  const { assignmentId, runId, change, isRedo } = event
  const assignment = byId(work, assignmentId)
  const { key, state, undoneRuns, onBranch } = assignment
  outdateByFiles(work, change)
  work.round++
  if (isRedo) noteWritten(assignment, change.paths)
  else assignment.undonePaths = [...new Set([...assignment.undonePaths, ...change.paths])]
  // Merging a worktree that holds more than the branch does would bring in what no check has seen.
  if (onBranch !== 'nothing')
    assignment.onBranch = onBranch === 'all' || onBranch === 'to-revert' ? 'to-revert' : 'stuck'
  if (!isVerifying(assignment) && !isStuck(assignment)) return
  const stillUndone = undoneRuns.includes(runId) ? undoneRuns.filter((id) => id !== runId) : [...undoneRuns, runId]
  if (state !== 'undone') endAttempt(assignment, 'undone')
  assignment.undoneRuns = stillUndone
  if (isClosed(work)) return
  tell(work.inbox, `${key}: the human has ${isRedo ? 'redone' : 'undone'} a run of it.`)
  if (stillUndone.length > 0) return
  // Whether the result still holds is for its check and review to say, or else for the captain.
  assignment.basis = basisOf(work, assignment)
  if (assignment.result?.status === 'done') verify(assignment)
  else assignment.state = 'needs-decision'
}

function endAssignmentStep(decision: Decision, step: Step, assignment: Assignment, ending: Ending): void {
  const { work } = decision
  const { kind, attempt } = step
  const { state, who } = ending
  if (kind === 'assignment') noteWritten(assignment, ending.paths ?? [])
  if (kind === 'merge') noteMerge(work, assignment, ending)
  if (isClosed(work)) return returnStep(work, step)
  if (work.brief) work.brief.outdated = true
  if (attempt !== assignment.attempt) {
    const news = `${assignment.key}: a run of ${who} under earlier orders ended (${state}). It completes nothing.`
    return tell(work.inbox, news)
  }
  if (ending.sequel === 'carry-on') return returnStep(work, step)
  if (state !== 'completed') return endBadly(decision, kind, assignment, ending)
  if (kind === 'setup') return takeSetup(decision, assignment, ending)
  if (kind === 'assignment') return takeResult(decision, step, assignment, ending)
  if (!isVerifying(assignment)) return
  if (kind === 'review') return takeReview(decision, step, assignment, ending)
  if (ending.conflicts?.length) return takeConflicts(decision, assignment, ending.conflicts)
  takeCheck(decision, kind, assignment, ending)
}

function noteWritten(assignment: Assignment, paths: string[]): void {
  assignment.paths = [...new Set([...assignment.paths, ...paths])]
  assignment.undonePaths = [...new Set(assignment.undonePaths).difference(new Set(paths))]
}

function noteMerge(work: Work, assignment: Assignment, { state, hasStarted, conflicts, checkRun }: Ending): void {
  if (state === 'completed' && !conflicts?.length && !checkRun) {
    assignment.onBranch = 'all'
    outdateByMerge(work, assignment)
  }
  // One that was cut off may have got as far as moving the branch.
  if (state !== 'completed' && hasStarted && assignment.onBranch === 'nothing') assignment.onBranch = 'part'
}

function endBadly(decision: Decision, kind: Step['kind'], assignment: Assignment, ending: Ending): void {
  const { state, who, reason, paths, unknownCalls, sequel } = ending
  // A check, merge or review that a crash cut off is still wanted, and so is made again after Resume.
  if (state === 'interrupted' && kind !== 'assignment' && sequel !== 'park') return
  const files = paths?.length ? `Files changed: ${paths.slice(0, 30).join(', ')}.` : 'No file change was seen.'
  const unknown = unknownCalls.length > 0 ? ` Calls with unknown outcome: ${unknownCalls.join('; ')}.` : ''
  const problem = `the ${kind} run of ${who} ended ${state}. ${reason?.en} ${files}${unknown}`
  if (assignment.state === 'done') {
    reopen(decision.work)
    return tell(decision.work.inbox, `${assignment.key}: ${problem}`, 'decision')
  }
  if (kind === 'assignment') Object.assign(assignment, { result: null, checkRun: null, review: null })
  if (sequel === 'park') escalate(assignment, unknownCalls.length > 0 ? 'unknown-effects' : 'failed')
  else askCaptain(decision, assignment, problem)
}

/** The owner starts even after a failure, and is told of it: to mend that may be the very goal. */
function takeSetup({ effects }: Decision, assignment: Assignment, { checkRun }: Ending): void {
  const { key } = assignment
  assignment.setup = { failure: checkRun ?? null }
  if (!checkRun) return
  const text = say(
    `The project's setup failed in the worktree of "${key}".`,
    `项目的安装命令在“${key}”的工作树中失败。`,
  )
  effects.push({ type: 'notice', text, tone: 'error' })
}

function takeResult(decision: Decision, { agentId }: Step, assignment: Assignment, ending: Ending): void {
  const { inspection, workspace, who, text, conflicts = [] } = ending
  const { status, summary } = ending.result ?? { status: 'partial', summary: clip(text, 4000) }
  const result = { status: inspection ? 'partial' : status, summary, agentId } as const
  Object.assign(assignment, { result, checkRun: null, review: null, workspace } satisfies Partial<Assignment>)
  Object.assign(assignment, { paths: standingPaths(assignment), undonePaths: [] } satisfies Partial<Assignment>)
  if (inspection === 'unconfirmed') {
    decision.effects.push({ type: 'notification', kind: 'attention', text: awaitsCheck(assignment) })
    return escalate(assignment, 'unknown-effects')
  }
  if (inspection === 'confirmed') return restart(assignment, assignment.feedback)
  assignment.feedback = null
  if (status !== 'done') askCaptain(decision, assignment, `${who} handed in a ${status} result.`)
  else if (conflicts.length > 0) takeConflicts(decision, assignment, conflicts)
  else verify(assignment)
}

function takeReview(decision: Decision, { agentId }: Step, assignment: Assignment, ending: Ending): void {
  const { assessment, who, covered } = ending
  const { key } = assignment
  if (agentId !== assignment.reviewerId) return
  if (!assessment) {
    const advice = `Assign ${key} with no requirements to repeat only the review.`
    return askCaptain(decision, assignment, `${who} ended its review with no verdict. ${advice}`)
  }
  assignment.review = { ...assessment, agentId, outdated: false }
  assignment.reviewedFiles = covered?.[assignment.id] ?? null
  if (assessment.verdict === 'reject') repeat(decision, assignment, `${who} rejected it:\n${assessment.reasons}`)
}

function takeConflicts(decision: Decision, assignment: Assignment, conflicts: string[]): void {
  const [{ key }, files] = [assignment, conflicts.join(', ')]
  const text = say(`"${key}" has conflicts to resolve in: ${files}`, `“${key}”有待解决的冲突：${files}`)
  decision.effects.push({ type: 'notice', text })
  repeat(decision, assignment, `Resolve the conflict markers in: ${files}. Your result can't be merged until then.`)
}

/** A merge reports only a check that failed. A failure goes straight back to the owner. */
function takeCheck(decision: Decision, kind: Step['kind'], assignment: Assignment, ending: Ending): void {
  const { checkRun, trees, workspace } = ending
  const { key } = assignment
  if (!checkRun || (kind === 'check' && checkRun.command !== assignment.check)) return
  Object.assign(assignment, {
    checkRun: { ...checkRun, outdated: false },
    checkedTree: trees?.[workspace ?? ''] ?? null,
    workspace,
  } satisfies Partial<Assignment>)
  const command = headline(checkRun.command)
  const about = { kind: 'check', key, command, passed: checkRun.exitCode === 0 } as const
  if (about.passed) {
    const text = say(`The check of "${key}" passed.`, `“${key}”的检查已通过。`)
    return void decision.effects.push({ type: 'notice', text, about })
  }
  if (checkRun.hung) return takeHungCheck(decision, assignment, checkRun)
  const status = checkRun.exitCode ?? 'none'
  // A merge runs the checks of all that it joins.
  const owner = [assignment, ...decision.work.assignments].find(({ check }) => check === checkRun.command) ?? assignment
  const text =
    kind === 'merge'
      ? say(
          `With "${key}" merged, the check of "${owner.key}" failed (exit status ${status}): ${command}`,
          `合并“${key}”之后，“${owner.key}”的检查未通过（退出码 ${status}）：${command}`,
        )
      : say(`The check of "${key}" failed (exit status ${status}).`, `“${key}”的检查未通过（退出码 ${status}）。`)
  decision.effects.push({ type: 'notice', text, tone: 'error', about })
  const what = kind === 'merge' ? `of "${owner.key}" failed after merging with the other results` : 'failed'
  repeat(decision, assignment, `The check ${what} (exit status ${status}):\n${checkRun.output}`)
}

/** The command is the likelier cause, so the result is kept and its owner is not made to start again. */
function takeHungCheck(decision: Decision, assignment: Assignment, { command }: NamedRun): void {
  const [{ key }, shown] = [assignment, headline(command)]
  const text = say(
    `A check of "${key}" hung, and was ended at its time limit (checkTimeoutMs): ${shown}. The result is kept.`,
    `“${key}”的一项检查卡住了，已在时限（checkTimeoutMs）到达时结束：${shown}。结果已保留。`,
  )
  decision.effects.push({ type: 'notice', text, tone: 'error' })
  const advice = `If the command is at fault, as in watch mode, assign ${key} with only a corrected check. If the code hangs, change its requirements.`
  askCaptain(decision, assignment, `its result is kept, but a check never ended. ${advice}`)
}

function endRevert({ work, effects }: Decision, assignment: Assignment, { state, conflicts = [] }: Ending): void {
  if (state === 'interrupted') return
  const { key } = assignment
  if (state === 'completed' && conflicts.length === 0) {
    assignment.onBranch = 'all'
    return outdateByMerge(work, assignment)
  }
  assignment.onBranch = 'stuck'
  const text = say(
    `What you undid of "${key}" could not be taken out of the work's branch. ${conflicts.join(', ')}`.trim(),
    `你撤销的“${key}”的改动无法从事项分支中移除。${conflicts.join(', ')}`,
  )
  effects.push({ type: 'notice', text, tone: 'error' })
}
