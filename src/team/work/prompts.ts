// How a work is described to its captain, its owners and its reviewers.
import type { NamedRun } from '../../contract/checks.ts'
import type { Kept } from '../../contract/work.ts'
import { clip } from '../../text/clip.ts'
import { clipOutput } from '../../text/command-output.ts'
import { fit } from '../../text/fit.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { mentionOf } from '../agents/store.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { oneLine, quote } from '../prompts/quote.ts'
import { summariesOf } from './history.ts'
import { ordersInWork } from './message-orders.ts'
import { checkPassed, evidenceOf, failedCheck, standingPaths } from './rules/evidence.ts'
import { byId, type Assignment, type Work } from './rules/work.ts'
import { loadWork, openSteps } from './store.ts'
import { describeFailedProof } from './verdict-prompt.ts'

const FINISHED_RUNS_SHOWN = 16
const CHECK_OUTPUT_SHOWN = 1500

export function readOn(from: number): string {
  return `[cut: cohort_command {"op":"read","from":${from}} gives the rest]`
}

export function captainOrders(team: Team, workId: string, room: number, hasOthers: boolean): string {
  const work = loadWork(team, workId)
  const all = work.inbox.notes.map(({ text }) => `- ${oneLine(text)}`)
  // What happened twice stands where it happened last, so that the list ends on what holds now.
  const news = [...new Set(all.toReversed())].toReversed()
  return paragraphs([
    describeWork(team, work, Math.floor(room * 0.7)),
    news.length > 0 && `Since your last turn:\n${clip(news.join('\n'), Math.floor(room * 0.2))}`,
    ordersInWork(work.inbox, hasOthers) ||
      (work.assignments.length === 0
        ? 'This work is open, and has no plan yet. "assign" the whole plan in one call, or "ask" if facts are missing.'
        : 'Decide what comes next: "assign", "ask" or "complete". If running assignments are all that is needed, say so in a line.'),
  ])
}

/** The answer to `read`. */
export function workStatus(team: Team, { workId }: DispatchRow, room: number): string {
  if (workId === null) return 'No work is open.'
  const work = loadWork(team, workId)
  const members = (run: DispatchRow): boolean => run.assignmentId !== null
  const finished = dispatches.where(
    team,
    'workId = ? AND endedAt IS NOT NULL AND assignmentId IS NOT NULL ORDER BY rowid DESC LIMIT ?',
    work.id,
    FINISHED_RUNS_SHOWN,
  )
  const runs = [...openSteps(team, { groupId: work.groupId, workId }).filter(members), ...finished].map((run) => {
    const heading = `- ${byId(work, run.assignmentId).key} ${run.kind} by ${mentionOf(team, run.agentId)}: ${run.state}`
    return [heading, ...run.toolLog.map((call) => `  ${call}`)].join('\n')
  })
  return paragraphs([
    describeWork(team, work, Math.floor(room / 2)),
    describeBrief(work.brief),
    ordersInWork(work.inbox, false),
    runs.length > 0 && `Runs, newest first:\n${clip(runs.join('\n'), Math.floor(room / 3))}`,
  ])
}

export function describeBrief(brief: Work['brief']): string {
  if (!brief) return ''
  const text = [brief.progress, brief.next, brief.obstacles].join('\n').trim()
  return `Brief${brief.outdated ? ' (outdated)' : ''}:\n${quote(clip(text, 2000))}`
}

export function describeWork(team: Team, work: Work, room: number): string {
  const all = work.assignments
  // A plan is made from the whole goal. Later turns are only reminded of it.
  const goalRoom = Math.floor(room * (all.length === 0 ? 0.95 : 0.25))
  const share = Math.max(80, Math.floor(room / (2 * all.length + 4)))
  const lines = all.map((assignment) => {
    const { key, ownerId, reviewerId, state, after, held, locks, requirements, check, result, escalation } = assignment
    const terms = [
      `owner ${mentionOf(team, ownerId)}`,
      reviewerId && `reviewer ${mentionOf(team, reviewerId)}`,
      after.length > 0 && `after ${after.join(' ')}`,
      held && 'held by the human',
      state === 'needs-human' && check !== null && `check ${JSON.stringify(clip(check, 300))}`,
      locks.length > 0 && `the human set: ${locks.join(' ').replaceAll('Id', '')}`,
    ]
    const orders =
      (state === 'done' || state === 'dropped') && !locks.includes('requirements')
        ? ''
        : `\n${quote(clip(requirements, Math.min(share, 600)))}`
    const left = state === 'dropped' && work.repository === null ? standingPaths(assignment) : []
    return [
      `"${key}" is ${state} (${terms.filter(Boolean).join(', ')})${orders}`,
      describeObjections(assignment.objections, Math.min(share, 600)),
      result && describeResult(team, work, assignment, share),
      escalation === 'repeats-spent' &&
        'No repeat is left. You can "assign" it again, with a corrected check or requirements, only in a turn that takes up a change from the human.',
      left.length > 0 &&
        `Dropping it took nothing back. Its changes are still in: ${listPaths(left)}. Have them taken out, or tell the human.`,
    ]
      .filter(Boolean)
      .join('\n')
  })
  const waits = [
    work.question !== null && `Your open question:\n${quote(clip(work.question, 1000))}`,
    work.deleted.length > 0 && `The human has deleted: ${work.deleted.map(({ key }) => key).join(', ')}.`,
    Boolean(work.brief?.obstacles) &&
      `Your brief names this obstacle:\n${quote(clip(work.brief?.obstacles ?? '', 1000))}`,
    describeFailedProof(work, Math.min(Math.floor(room / 3), 6000)),
    work.status === 'completing' && 'You have called it complete, and Cohort is running the last checks.',
    work.status === 'awaiting-acceptance' && "The work awaits the human's acceptance.",
  ]
  return clip([fit(goalOf(work), goalRoom, readOn), ...waits.filter(Boolean), ...lines].join('\n\n'), room)
}

export function goalOf({ goal, changes }: Work): string[] {
  return [`Goal of the work:\n${quote(goal)}`, ...changes.map((change) => `The human added:\n${quote(change)}`)]
}

export function describeResult(team: Team, work: Work, assignment: Assignment, room: number): string {
  const { key, result, review, checkRun, undonePaths, workspace, kept } = assignment
  if (!result) return `"${key}" was accepted by the human with no result.`
  const [paths, failed] = [standingPaths(assignment), failedCheck(assignment)]
  const summaries = summariesOf(team, assignment)
  const status = [
    failed
      ? `claimed ${result.status}, but ${failed.command === assignment.check ? 'its check' : 'the check of another assignment'} failed`
      : result.status,
    undonePaths.length > 0 && 'then undone by the human',
  ]
  const evidence = [
    evidenceOf(assignment).join(', '),
    checkPassed(assignment) && checkRun?.outdated && 'the check is outdated, and Cohort reruns it before the work ends',
    review?.verdict === 'approve' && review.outdated && 'the review is outdated',
  ]
  return [
    `Result of "${key}" by ${mentionOf(team, result.agentId)}: ${status.filter(Boolean).join(', ')} (evidence: ${evidence.filter(Boolean).join('; ')})`,
    summaries
      .map((summary) => quote(clip(summary, Math.floor(room / summaries.length))))
      .join('\nThen, in a later run:\n'),
    paths.length > 0 && `Files changed${work.repository ? '' : ` in ${workspace}`}: ${listPaths(paths)}`,
    undonePaths.length > 0 &&
      `The undo put these back as they were before that run, and removed any that it had made: ${listPaths(undonePaths)}`,
    failed && `The check ${describeFailure(failed, Math.floor(room / 2))}`,
    describeKept(kept),
    review &&
      `Review by ${mentionOf(team, review.agentId)}: ${review.verdict}\n${quote(clip(review.reasons, Math.floor(room / 2)))}`,
  ]
    .filter(Boolean)
    .join('\n')
}

export function describeObjections(objections: string[], room: number): string {
  const share = Math.floor(room / objections.length)
  return objections
    .map((reason) => `The human sent an earlier result back, saying:\n${quote(clip(reason, share))}`)
    .join('\n')
}

export function describeFailure({ command, exitCode, hung, output }: NamedRun, room: number): string {
  const end = hung ? 'hung, and was ended' : `ended with exit status ${exitCode ?? 'none'}`
  const shown = clipOutput(output.trim() || '(no output)', Math.min(room, CHECK_OUTPUT_SHOWN))
  return `${JSON.stringify(clip(command, 300))} ${end}:\n${quote(shown)}`
}

export function describeKept(kept: Kept[]): string {
  const names = kept.map(({ kind, name }) => `${oneLine(name)} (${kind})`).join(', ')
  return names && `Not merged, and kept in the assignment's worktree alone: ${clip(names, 1000)}`
}

export function listPaths(paths: string[]): string {
  return clip(paths.map(oneLine).join(', '), 1500)
}
