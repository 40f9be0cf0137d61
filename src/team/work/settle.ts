// What the end of a dispatch means for its work. Evidence is written here and nowhere else.
import { say } from '../../contract/phrase.ts'
import type { CheckRun, Result } from '../../contract/work.ts'
import { clip } from '../../text/clip.ts'
import { mentionOf } from '../agents/store.ts'
import type { Findings } from '../dispatch/settle.ts'
import { unconfirmedDispatches, type DispatchRow } from '../dispatch/store.ts'
import { overlaps } from '../files/folders.ts'
import { postNotice } from '../groups/messages.ts'
import { groupOf } from '../groups/store.ts'
import { notify } from '../notifications.ts'
import type { Team } from '../team.ts'
import { advanceWork } from './advance.ts'
import { stall, wakeCaptain } from './captain.ts'
import {
  assignments,
  currentWork,
  inputs,
  moveAssignment,
  outdateBrief,
  tellCaptain,
  tidings,
  works,
  type AssignmentRow,
} from './store.ts'

type Ending = Findings & { text: string; paths: string[] }

export function settleInWork(team: Team, dispatch: DispatchRow, ending: Ending): void {
  const { kind, workspace, workId, groupId } = dispatch
  if (workspace !== null && ending.changes?.wrote && kind !== 'check' && kind !== 'merge')
    outdateEvidence(team, workspace, ending.paths)
  const assignment = assignments.find(team, dispatch.assignmentId)
  if (kind === 'captain') settleCaptain(team, dispatch)
  else if (assignment) {
    const paths = kind === 'assignment' ? [...new Set([...assignment.paths, ...ending.paths])] : undefined
    const current = assignments.update(team, assignment.id, { paths })
    if (works.get(team, workId).lastMessageId === null) settleAssignment(team, dispatch, current, ending)
    else if (assignment.state === 'running') moveAssignment(team, assignment.id, 'pending')
  }
  advanceWork(team, groupId)
}

/** A check is outdated by any later change in its workspace, a review by one to the files that it covered. */
export function outdateEvidence(team: Team, workspace: string, paths: string[]): void {
  const inOpenWorks =
    'workId IN (SELECT id FROM works WHERE lastMessageId IS NULL AND repository IS NULL) AND workspace IS NOT NULL'
  for (const { id, checkRun, review, ...assignment } of assignments.where(team, inOpenWorks)) {
    if (!overlaps(workspace, assignment.workspace ?? '')) continue
    assignments.update(team, id, {
      checkRun: checkRun && { ...checkRun, outdated: true },
      review: review && {
        ...review,
        outdated: review.outdated || assignment.paths.some((path) => paths.includes(path)),
      },
    })
  }
}

export function goOnAfterInspection(team: Team, assignmentId: string): void {
  const assignment = assignments.get(team, assignmentId)
  if (assignment.state === 'needs-human' && !hasUnknownEffects(team, assignment))
    moveAssignment(team, assignmentId, 'pending')
  advanceWork(team, assignment.groupId)
}

/** Starts an assignment over, or hands it to the human if it has been repeated as often as allowed. */
export function repeatAssignment(team: Team, assignment: AssignmentRow, patch: Partial<AssignmentRow>): void {
  const { id, key, groupId, repeats } = assignment
  if (repeats < team.config.maxWorkRecoveries)
    return void moveAssignment(team, id, 'pending', { ...patch, repeats: repeats + 1 })
  moveAssignment(team, id, 'needs-human', patch)
  const text = say(
    `"${key}" has not passed after ${repeats + 1} attempts, and waits for you.`,
    `“${key}”尝试 ${repeats + 1} 次后仍未通过，等待你处理。`,
  )
  postNotice(team, groupId, text, 'error')
  notify(team, groupId, 'failure', text)
  tellCaptain(team, groupId, `${key} has used up its repeats and waits for the human.`)
}

function settleCaptain(team: Team, { id, groupId, state, reason, handIn, workId, verdict }: DispatchRow): void {
  const work = currentWork(team, groupId)
  if (verdict?.quiet || (workId !== null && work?.id !== workId)) return
  if (state === 'completed') {
    tidings.remove(team, 'dispatchId = ?', id)
    // Outside a work there is nothing that a message could change, so an answer is all it needs.
    if (work?.status !== 'open') inputs.remove(team, "groupId = ? AND state = 'unclassified'", groupId)
    if (work && handIn && 'report' in handIn) works.update(team, work.id, { finalReport: handIn.report })
  } else if (state === 'interrupted') wakeCaptain(team, groupOf(team, groupId))
  else
    stall(
      team,
      groupId,
      say(`The captain's turn did not end well. ${reason?.en}`, `队长的这一轮未正常结束。${reason?.zh}`),
      'quietly',
    )
}

function settleAssignment(team: Team, dispatch: DispatchRow, assignment: AssignmentRow, ending: Ending): void {
  const { id, key, groupId } = assignment
  const { kind, state, agentId, reason, handIn, assignmentRevision } = dispatch
  const who = mentionOf(team, agentId)
  outdateBrief(team, assignment.workId)
  if (assignmentRevision !== null && assignmentRevision !== assignment.revision) {
    return tellCaptain(
      team,
      groupId,
      `${key}: a run of ${who} under earlier orders ended (${state}). It completes nothing.`,
    )
  }
  if (state !== 'completed') {
    // A check, merge or review that a crash cut off is simply made again after Resume.
    if (state === 'interrupted' && kind !== 'assignment') return
    if (assignment.state === 'done') works.update(team, assignment.workId, { finalReport: null })
    else
      moveAssignment(
        team,
        id,
        'needs-decision',
        kind === 'assignment' ? { result: null, checkRun: null, review: null } : {},
      )
    const files =
      ending.paths.length > 0 ? ` Files changed: ${ending.paths.slice(0, 30).join(', ')}.` : ' No file change was seen.'
    const unknown =
      dispatch.unknownCalls.length > 0 ? ` Calls with unknown outcome: ${dispatch.unknownCalls.join('; ')}.` : ''
    return tellCaptain(
      team,
      groupId,
      `${key}: the ${kind} run of ${who} ended ${state}. ${reason?.en}${files}${unknown}`,
      'urgent',
    )
  }
  if (kind === 'assignment') {
    const result =
      handIn && 'result' in handIn ? handIn.result : { status: 'partial' as const, summary: clip(ending.text, 4000) }
    return settleResult(team, dispatch, assignment, result, ending)
  }
  if (kind === 'review') return settleReview(team, dispatch, assignment)
  if (ending.conflicts?.length) {
    const files = ending.conflicts.join(', ')
    postNotice(
      team,
      groupId,
      say(`"${key}" conflicts with the work's branch in: ${files}`, `“${key}”与事项分支冲突：${files}`),
    )
    return repeatAssignment(team, assignment, {
      feedback: `Your changes conflict with results merged since, in: ${files}.`,
    })
  }
  if (ending.checkRun && !recordCheck(team, dispatch, assignment, ending.checkRun, ending)) return
  if (kind === 'merge') moveAssignment(team, id, 'done')
}

function settleResult(team: Team, dispatch: DispatchRow, before: AssignmentRow, result: Result, ending: Ending): void {
  const { id, key, groupId } = before
  const { agentId, inspectOnly, workspace } = dispatch
  const fresh = { result: { ...result, agentId }, checkRun: null, review: null, accepted: false, workspace }
  if (inspectOnly) {
    const finding = { ...fresh, result: { ...fresh.result, status: 'partial' as const } }
    return void moveAssignment(team, id, hasUnknownEffects(team, before) ? 'needs-human' : 'pending', finding)
  }
  const done = result.status === 'done'
  const assignment = moveAssignment(team, id, done ? 'reviewing' : 'needs-decision', { ...fresh, feedback: null })
  if (ending.checkRun && !recordCheck(team, dispatch, assignment, ending.checkRun, ending)) return
  tellCaptain(
    team,
    groupId,
    `${key}: ${mentionOf(team, agentId)} handed in a ${result.status} result.`,
    done ? undefined : 'urgent',
  )
}

function settleReview(team: Team, { handIn, agentId }: DispatchRow, assignment: AssignmentRow): void {
  const { id, key, groupId } = assignment
  const who = mentionOf(team, agentId)
  if (agentId !== assignment.reviewerId) return
  if (!handIn || !('assessment' in handIn)) {
    moveAssignment(team, id, 'needs-decision')
    return tellCaptain(
      team,
      groupId,
      `${key}: ${who} ended its review with no verdict. Assign ${key} with no requirements to repeat only the review.`,
      'urgent',
    )
  }
  const { verdict, reasons } = handIn.assessment
  const reviewed = assignments.update(team, id, { review: { verdict, reasons, agentId, outdated: false } })
  if (verdict === 'approve') tellCaptain(team, groupId, `${key}: ${who} approved it.`)
  else repeatAssignment(team, reviewed, { feedback: `${who} rejected it:\n${reasons}` })
}

/** Stores a check's outcome. A failure goes straight back to the owner; returns whether it passed. */
function recordCheck(
  team: Team,
  dispatch: DispatchRow,
  assignment: AssignmentRow,
  run: CheckRun,
  { checkedTree = null }: Ending,
): boolean {
  const { id, key, groupId } = assignment
  const checked = assignments.update(team, id, {
    checkRun: { ...run, outdated: false },
    checkedTree,
    workspace: dispatch.workspace,
  })
  const status = run.exitCode ?? 'none'
  if (run.exitCode === 0) {
    postNotice(team, groupId, say(`The check of "${key}" passed.`, `“${key}”的检查已通过。`))
    return true
  }
  postNotice(
    team,
    groupId,
    say(`The check of "${key}" failed (exit status ${status}).`, `“${key}”的检查未通过（退出码 ${status}）。`),
    'error',
  )
  const when = dispatch.kind === 'merge' ? ' after merging with the other results' : ''
  repeatAssignment(team, checked, { feedback: `The check failed${when} (exit status ${status}):\n${run.output}` })
  return false
}

function hasUnknownEffects(team: Team, { groupId, id }: AssignmentRow): boolean {
  return unconfirmedDispatches(team, groupId).some(({ assignmentId }) => assignmentId === id)
}
