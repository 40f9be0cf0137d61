// The turns that a work has models take: the captain's, an owner's and a reviewer's.
import type { HandIn } from '../../contract/work.ts'
import { changedRuns } from '../dispatch/changed-runs.ts'
import { groupSeat, memberNeeds } from '../dispatch/claims.ts'
import type { RunKind } from '../dispatch/kinds.ts'
import { openSeat, type Seat } from '../dispatch/seats.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { isAvailable } from '../groups/store.ts'
import { sessionAt } from '../sessions/store.ts'
import { composeForCaptain } from './captain-delivery.ts'
import { prepareNextCopy } from './copies.ts'
import { composeForWorker } from './delivery.ts'
import { describeProject } from './glance.ts'
import { lookAt, lookAtEvidence } from './look.ts'
import { describeDiff } from './orders.ts'
import { openFolder, setUp } from './ready.ts'
import { hasUnknownEffects, reportToWork } from './report.ts'
import { awaitsRetry } from './rules/retry.ts'
import { isClosed } from './rules/work.ts'
import { changeScope, changeWork } from './shell.ts'
import { assignments, assignmentsOf, lastClosedWork, loadInbox, works } from './store.ts'
import { findConflicts } from './unresolved.ts'
import { findKept, worktreeOfRun } from './worktrees.ts'

const captain: RunKind = {
  ...reportToWork,
  seat: captainSeat,
  canRetry: isHaltedByFailure,
  isLeftToHuman: isHaltedByFailure,
  retry: (team, dispatch) => changeScope(team, dispatch, { type: 'continued' }),
  // The turn that opens a work began as the group's, and shares only its discussion with those that follow.
  needs: (_team, { groupId, workId, discussionId }) => ({
    exclusive: [`captain:${workId ?? groupId}`, `captain:${discussionId}`],
    slot: false,
    workspace: null,
  }),
  async prepare(team, dispatch) {
    const known = sessionAt(team, captainSeat(team, dispatch).key)
    const project = dispatch.workId === null || !known ? await describeProject(team, dispatch) : ''
    return (session, model) => {
      changeScope(team, dispatch, { type: 'read' })
      return composeForCaptain(team, dispatch, session, model, project)
    }
  },
  whileModelThinks: prepareNextCopy,
  finish: lookBeforeCompleting,
}

const review: RunKind = {
  ...reportToWork,
  seat: workerSeat,
  canRetry(team, { workId, assignmentId, attempt }) {
    const served = assignments.find(team, assignmentId)
    return served !== undefined && awaitsRetry(served, attempt) && !isClosed(works.get(team, workId))
  },
  isLeftToHuman: (team, { assignmentId }) => assignments.find(team, assignmentId)?.state === 'needs-human',
  retry(team, { assignmentId }) {
    const { id, workId } = assignments.get(team, assignmentId)
    changeWork(team, workId, { type: 'retried', assignmentId: id })
  },
  needs(team, dispatch) {
    const seat = workerSeat(team, dispatch)
    // In a worktree it has a session and a folder of its own, and so leaves its agent free.
    return { ...memberNeeds(team, seat), ...(worktreeOfRun(team, dispatch) && { exclusive: [seat.key] }) }
  },
  async prepare(team, dispatch, signal) {
    const worktree = await openFolder(team, dispatch, signal)
    const catchesUp = worktree && dispatch.kind === 'assignment' && !dispatch.inspectOnly
    const conflicts = catchesUp && !worktree.isNew ? (await team.worktrees.catchUp(worktree)).conflicts : []
    // The `setup` job came before its first run, and what was merged since may have added a dependency.
    if (catchesUp && conflicts.length === 0) await setUp(team, dispatch, worktree, signal)
    const diff = await describeDiff(team, dispatch)
    return (session, model) => composeForWorker(team, dispatch, session, model, { conflicts, diff })
  },
  async finish(team, { assignmentId }) {
    const { workId, workspace } = assignments.get(team, assignmentId)
    return lookAt(team, workId, [workspace])
  },
}

const assignment: RunKind = {
  ...review,
  mustInspectFirst: hasUnknownEffects,
  async whileModelThinks(team, dispatch, over) {
    await warmSuccessors(team, dispatch, over)
    await warmDiff(team, dispatch, over)
    await prepareNextCopy(team, dispatch)
  },
  finish: async (team, dispatch) => ({ ...(await findKept(team, dispatch)), ...(await findConflicts(team, dispatch)) }),
}

export const workRuns = { captain, assignment, review }

/** Each work has a captain's session of its own. The group's takes what has no work, until it opens one and goes with it. */
export function captainSeat(team: Team, place: Pick<DispatchRow, 'groupId' | 'agentId' | 'workId'>): Seat {
  const { groupId, agentId, workId } = place
  return {
    ...groupSeat(team, groupId, agentId),
    key: `captain:${workId ?? groupId}:${agentId}`,
    kind: 'captain',
    seenMessageId: works.find(team, workId)?.talkAfterId ?? lastClosedWork(team, groupId)?.lastMessageId ?? 0,
  }
}

export function workerSeat(
  team: Team,
  place: Pick<DispatchRow, 'groupId' | 'agentId' | 'workId' | 'assignmentId'>,
): Seat {
  const { groupId, agentId, workId, assignmentId } = place
  const worktree = worktreeOfRun(team, place)
  const seat = groupSeat(team, groupId, agentId)
  return {
    ...seat,
    key: ['worker', workId, agentId, ...(worktree ? [assignmentId] : [])].join(':'),
    kind: 'worker',
    cwd: worktree?.path ?? seat.cwd,
  }
}

function isHaltedByFailure(team: Team, dispatch: DispatchRow): boolean {
  const { captain: state } = loadInbox(team, dispatch)
  return state.is === 'halted' && state.cause === 'failed'
}

/** Opens the sessions that come next, so that the hand-off needn't. */
async function warmSuccessors(team: Team, dispatch: DispatchRow, over: AbortSignal): Promise<void> {
  const { key, workId, reviewerId } = assignments.get(team, dispatch.assignmentId)
  if (works.get(team, workId).repository !== null) return
  const successors = assignmentsOf(team, workId).filter(
    ({ after, state }) => state === 'pending' && after.includes(key),
  )
  for (const agentId of [reviewerId ?? [], successors.map(({ ownerId }) => ownerId)].flat()) {
    const seat = workerSeat(team, { ...dispatch, agentId })
    if (over.aborted || sessionAt(team, seat.key) || !isAvailable(team, dispatch.groupId, agentId)) continue
    // Whatever is wrong with the member will be said when its own dispatch starts.
    await openSeat(team, seat).catch(() => {})
  }
}

/** The reply on its way may be the hand-in. Sets of files remember what they were last asked, so a review then waits for no git. */
async function warmDiff(team: Team, dispatch: DispatchRow, over: AbortSignal): Promise<void> {
  const { workId, reviewerId } = assignments.get(team, dispatch.assignmentId)
  const isWorthIt =
    reviewerId !== null && works.get(team, workId).repository === null && changedRuns.find(team, dispatch.id)
  if (isWorthIt && !over.aborted) await describeDiff(team, { ...dispatch, kind: 'review' })
}

/** A work can complete at the end of a turn that says so, or of one that held it up while it awaited acceptance. */
async function lookBeforeCompleting(team: Team, { workId, handIn }: DispatchRow): Promise<HandIn> {
  if (workId === null) return {}
  const mayComplete = handIn?.report !== undefined || works.get(team, workId).status === 'awaiting-acceptance'
  return mayComplete ? lookAtEvidence(team, workId) : {}
}
