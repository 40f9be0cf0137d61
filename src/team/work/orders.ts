// What an owner and a reviewer are told. Each section is whole here, and is cut only to fit the delivery.
import { clipMiddle } from '../../text/clip.ts'
import { whole } from '../../text/fit.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages } from '../groups/messages.ts'
import { groups } from '../groups/store.ts'
import { oneLine, quote, quoteMessage } from '../prompts/quote.ts'
import { protectionAmong } from './changes.ts'
import { filesOfAssignment } from './files.ts'
import { describeEarlierFailures } from './history.ts'
import { describeFailure, describeKept, describeObjections, describeResult, goalOf, listPaths } from './prompts.ts'
import { checkPassed, standingPaths } from './rules/evidence.ts'
import { checksOf } from './rules/verdict.ts'
import { byId, type Assignment, type Work } from './rules/work.ts'
import { loadWork, works } from './store.ts'

const PASSING_OUTPUT_SHOWN = 1500
/** More predecessors than this share one section's room, so that they can't crowd out the assignment. */
const RESULTS_APART = 8

/** What has to be looked up on disk. */
export interface Found {
  conflicts: string[]
  diff: string
}

type Section = string | false

/** All that a role could be told, which `read` pages through. */
export async function ordersInFull(team: Team, dispatch: DispatchRow): Promise<string> {
  if (dispatch.assignmentId !== null)
    return whole(ordersOf(team, dispatch, { conflicts: [], diff: await describeDiff(team, dispatch) }))
  if (dispatch.workId === null) return 'No work is open.'
  const work = loadWork(team, dispatch.workId)
  const results = work.assignments
    .filter(({ result }) => result)
    .map((each) => describeResult(team, work, each, Infinity))
  return whole([...goalOf(work), humansWords(team, work), ...results].filter(Boolean))
}

export function ordersOf(team: Team, dispatch: DispatchRow, found: Found): string[] {
  const work = loadWork(team, dispatch.workId)
  const assignment = byId(work, dispatch.assignmentId)
  const own =
    dispatch.kind === 'review'
      ? forReviewer(team, work, assignment, found)
      : forOwner(team, work, assignment, found, dispatch.inspectOnly)
  return [...goalOf(work), humansWords(team, work), ...own].filter((section) => section !== false).filter(Boolean)
}

/** A captain may have shortened them, or left something out. */
function humansWords(team: Team, { id, goal }: Work): string {
  const source = messages.find(team, works.get(team, id).sourceMessageId)
  if (source?.author.kind !== 'human' || goal.includes(source.text.trim())) return ''
  return `The goal comes from this message:\n${quoteMessage(team, { ...source, attachments: [] }, Infinity)}`
}

function forOwner(
  team: Team,
  work: Work,
  assignment: Assignment,
  { conflicts }: Found,
  inspectOnly: boolean,
): Section[] {
  const { key, requirements, check, feedback, after, objections } = assignment
  const changed = standingPaths(assignment)
  const earlier = changed.length > 0 && `Earlier runs changed: ${listPaths(changed)}.`
  const results = work.assignments
    .filter((other) => after.includes(other.key))
    .map((other) => describeResult(team, work, other, Infinity))
  const background = [
    ...(results.length > RESULTS_APART ? [whole(results)] : results),
    `Your assignment "${key}":\n${quote(requirements)}`,
  ]
  if (inspectOnly) {
    const ask =
      'Do none of the assignment in this turn. Call cohort_command with "result": status "partial", and what you found as the summary.'
    return [...background, earlier, ask]
  }
  const checks = checksOf(work)
  const setupFailure = assignment.setup?.failure ?? null
  return [
    ...background,
    describeObjections(
      objections.filter((reason) => !feedback?.endsWith(reason)),
      Infinity,
    ),
    check !== null && `When you hand in "done", Cohort runs this check in your workspace:\n${quote(check)}`,
    checks.length > 0 &&
      `The work's result must pass the project's checks, in a fresh copy:\n${quote(checks.join('\n'))}`,
    'If a test contradicts the goal, hand in "blocked" and say so. Never bend a test to make it pass.',
    work.repository !== null &&
      'You work in a git worktree, which Cohort commits and merges. Ignored files, nested repositories and files in submodules are not merged, so put no result there.',
    work.repository === null &&
      groups.get(team, work.groupId).settings.workspace !== '' &&
      "Don't commit unless asked to: Cohort does that.",
    setupFailure !== null &&
      `The project's setup failed here, so dependencies may be missing. ${describeFailure(setupFailure, Infinity)}`,
    describeKept(assignment.kept),
    feedback !== null && `It has come back to you.\n${quote(feedback)}`,
    feedback === null && earlier && `${earlier} Do only what is left.`,
    conflicts.length > 0 &&
      `Resolve the conflict markers in these files, keeping both sides' intent: ${conflicts.join(', ')}. A binary or deleted one is now a note that says how to choose. Don't run git.`,
    'Then call cohort_command with "result".',
  ]
}

function forReviewer(team: Team, work: Work, assignment: Assignment, { diff }: Found): Section[] {
  const { key, requirements, objections, checkRun } = assignment
  const passed = checkPassed(assignment) && checkRun
  return [
    `Review the assignment "${key}". Its requirements:\n${quote(requirements)}`,
    describeObjections(objections, Infinity),
    describeEarlierFailures(team, assignment),
    describeResult(team, work, assignment, Infinity),
    passed &&
      `Cohort ran its check ${JSON.stringify(passed.command)}, which passed:\n${quote(clipMiddle(passed.output.trim() || '(no output)', PASSING_OUTPUT_SHOWN))}`,
    diff,
    'Inspect the work itself and change nothing. Then call cohort_command with "assess".',
  ].filter((section) => section !== null)
}

/** For a review, the assignment's diff with protected files first. Where it can't be had, the reviewer still has the files. */
export async function describeDiff(team: Team, { kind, workId, assignmentId }: DispatchRow): Promise<string> {
  if (kind !== 'review' || assignmentId === null) return ''
  try {
    const work = works.get(team, workId)
    const sides = await filesOfAssignment(team, work, assignmentId)
    if (!sides) return ''
    const [patches, isProtected] = await Promise.all([team.fileSets.patches(sides), protectionAmong(team, work, sides)])
    const parts = patches
      .toSorted((a, b) => Number(isProtected(b.path)) - Number(isProtected(a.path)))
      .map(
        ({ path, text }) =>
          `${oneLine(path)}${isProtected(path) ? ' (a test, or decides how tests run: reject if it was weakened)' : ''}\n${quote(text)}`,
      )
    return parts.length > 0 ? `Its diff:\n${parts.join('\n')}` : ''
  } catch {
    return ''
  }
}
