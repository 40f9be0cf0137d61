// The code that coordinates a work, so that the captain doesn't have to. It runs after every change, and is idempotent.
import type { DispatchKind, Group } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { mentionOf } from '../agents/store.ts'
import { discussions, dispatches, enqueue, openDispatches } from '../dispatch/store.ts'
import { latestMessageId, postMessage, postNotice } from '../groups/messages.ts'
import { announceSpentAllowance } from '../groups/needs.ts'
import { groupOf, groups, isAvailable } from '../groups/store.ts'
import { notify } from '../notifications.ts'
import type { Team } from '../team.ts'
import { stall, wakeCaptain } from './captain.ts'
import { completionBlockers } from './completion.ts'
import { workNeeds } from './needs.ts'
import {
  assignments,
  assignmentsOf,
  checkPassed,
  currentWork,
  inputs,
  moveAssignment,
  reviseWork,
  tellCaptain,
  tidings,
  works,
  type AssignmentRow,
  type WorkRow,
} from './store.ts'
import { removeMergedWorktrees } from './worktrees.ts'

export function advanceWork(team: Team, groupId: string): void {
  const work = currentWork(team, groupId)
  const group = work && groupOf(team, groupId)
  if (!work || group?.mode !== 'command' || work.status !== 'open') return
  // Finishing one assignment can free another that comes earlier in the list.
  for (let moved = true; moved;) {
    moved =
      assignmentsOf(team, work.id).filter(({ id }) => advanceAssignment(team, group, work, assignments.get(team, id)))
        .length > 0
  }
  if (work.finalReport !== null) finishCompletion(team, group, work)
  if (works.get(team, work.id).status === 'open') callCaptainIfNeeded(team, group)
  announceSpentAllowance(team, work)
}

/** Takes back a dispatch that hasn't started, as if it had never been queued. */
export function withdrawQueued(team: Team, assignment: AssignmentRow): void {
  const withdrawn = dispatches.remove(
    team,
    "groupId = ? AND endedAt IS NULL AND assignmentId = ? AND state = 'queued'",
    assignment.groupId,
    assignment.id,
  )
  if (withdrawn.some(({ kind }) => kind === 'assignment')) moveAssignment(team, assignment.id, 'pending')
}

export function isBusy(team: Team, { groupId, id }: AssignmentRow): boolean {
  return openDispatches(team, groupId).some(({ assignmentId }) => assignmentId === id)
}

export function closeWork(team: Team, work: WorkRow, status: 'completed' | 'stopped'): void {
  const { id, groupId, goal } = work
  if (status === 'completed') {
    postNotice(team, groupId, say('The work is completed.', '事项已完成。'))
    notify(team, groupId, 'completed', say(`Completed: ${headline(goal)}`, `已完成：${headline(goal)}`))
    removeMergedWorktrees(team, work)
  }
  reviseWork(team, id, { status, question: null, finalReport: null, lastMessageId: latestMessageId(team, groupId) })
  tidings.remove(team, 'groupId = ?', groupId)
  discussions.update(team, work.discussionId, { interrupted: false })
  // A message that the captain hasn't seen yet begins whatever comes next.
  for (const dispatch of openDispatches(team, groupId)) {
    if (dispatch.kind === 'captain' && dispatch.state === 'queued')
      dispatches.update(team, dispatch.id, { workId: null })
  }
}

/** True if the assignment changed state. */
function advanceAssignment(team: Team, group: Group, work: WorkRow, assignment: AssignmentRow): boolean {
  const { id, state, ownerId, reviewerId, check, accepted } = assignment
  if (isBusy(team, assignment)) return false
  const awaitsReview = !accepted && reviewerId !== null && assignment.review?.verdict !== 'approve'
  // A reviewer can be named after the result is in.
  if (awaitsReview && (state === 'done' || state === 'merging')) return Boolean(moveAssignment(team, id, 'reviewing'))
  if (assignment.held) return false
  const start = (kind: DispatchKind, agentId: string): boolean => {
    if (isAvailable(team, group.id, agentId)) {
      enqueue(team, {
        groupId: group.id,
        agentId,
        discussionId: work.discussionId,
        kind,
        workId: work.id,
        assignmentId: id,
      })
      if (kind === 'assignment') moveAssignment(team, id, 'running')
    } else {
      moveAssignment(team, id, 'needs-decision')
      tellCaptain(
        team,
        group.id,
        `${assignment.key}: ${mentionOf(team, agentId)} is no longer available. Assign it to another member.`,
        'urgent',
      )
    }
    return false
  }
  if (state === 'pending') return isReady(team, group, assignment) && start('assignment', ownerId)
  if (state === 'merging') return start('merge', ownerId)
  if (state !== 'reviewing') return false
  if (!accepted && check !== null && !checkPassed(assignment)) return start('check', ownerId)
  if (awaitsReview) return start('review', reviewerId)
  moveAssignment(team, id, work.repository === null ? 'done' : 'merging')
  return true
}

function isReady(team: Team, group: Group, { workId, after, approved }: AssignmentRow): boolean {
  if (inputs.first(team, 'groupId = ?', group.id) || (group.planApproval && !approved)) return false
  return assignmentsOf(team, workId).every(({ key, state }) => state === 'done' || !after.includes(key))
}

/** The captain has called the work complete. That holds once every outdated check has passed again. */
function finishCompletion(team: Team, group: Group, work: WorkRow): void {
  const blockers = completionBlockers(team, work, ({ kind }) => kind === 'check')
  if (blockers.length > 0) {
    works.update(team, work.id, { finalReport: null })
    tellCaptain(team, group.id, `Your "complete" did not take effect: ${blockers.join(' ')}`)
    return
  }
  const outdated = assignmentsOf(team, work.id).filter(({ checkRun, accepted }) => checkRun?.outdated && !accepted)
  for (const assignment of outdated.filter((each) => !isBusy(team, each))) {
    const { id: assignmentId, ownerId: agentId } = assignment
    enqueue(team, {
      groupId: group.id,
      agentId,
      discussionId: work.discussionId,
      kind: 'check',
      workId: work.id,
      assignmentId,
    })
  }
  if (openDispatches(team, group.id).length > 0) return

  const report = work.finalReport ?? ''
  postMessage(team, { groupId: group.id, author: { kind: 'agent', agentId: group.leadId }, text: report })
  reviseWork(team, work.id, {
    brief: { progress: report, next: '', obstacles: '', outdated: false },
    finalReport: null,
    missing: null,
  })
  if (!work.needsAcceptance) return closeWork(team, work, 'completed')
  works.update(team, work.id, { status: 'awaiting-acceptance' })
  notify(
    team,
    group.id,
    'acceptance',
    say(`Awaiting your acceptance: ${headline(work.goal)}`, `等待验收：${headline(work.goal)}`),
  )
}

/** The captain is woken for a decision, or when all has come to rest and it has something to hear. */
function callCaptainIfNeeded(team: Team, group: Group): void {
  const open = openDispatches(team, group.id)
  if (groups.get(team, group.id).stall || open.some(({ kind }) => kind === 'captain')) return
  const unheard = tidings.where(team, 'groupId = ?', group.id)
  const atRest = open.length === 0 && workNeeds(team, group.id).length === 0
  if (unheard.some(({ urgent }) => urgent) || (atRest && unheard.length > 0)) wakeCaptain(team, group)
  else if (atRest) {
    stall(
      team,
      group.id,
      say(
        'The captain ended its turn with nothing running and nothing asked.',
        '队长结束了这一轮，但既没有安排运行，也没有提问。',
      ),
    )
  }
}
