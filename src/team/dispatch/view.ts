import type { Dispatch } from '../../contract/groups.ts'
import { isAvailable } from '../groups/store.ts'
import { sessionAt } from '../sessions/store.ts'
import { changedRuns, undoStateOf } from './changed-runs.ts'
import { groupSeat } from './claims.ts'
import { holdOf } from './holds.ts'
import { retryKindOf } from './retry.ts'
import { profileAt } from './seats.ts'
import { dispatches, isFollowedUp, stillToAsk, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'

export function toDispatch(team: Team, row: DispatchRow): Dispatch {
  const { id, groupId, agentId, discussionId, kind, state, sourceMessageId, assignmentId, sessionId, reason } = row
  const { unknownCalls, modelCalls, tokens, createdAt, startedAt, endedAt } = row
  const changed = changedRuns.find(team, id)
  const hold = state === 'queued' ? holdOf(team, row) : null
  return {
    id,
    groupId,
    agentId,
    discussionId,
    kind,
    state,
    sourceMessageId,
    workId: row.workId,
    assignmentId,
    sessionId,
    reason,
    unknownCalls,
    modelCalls,
    tokens,
    createdAt,
    startedAt,
    endedAt,
    wait: hold ? { for: hold } : (team.outages.waitOf(id) ?? team.scheduler.waitOf(id)),
    next: endedAt === null && row.workId === null ? stillToAsk(team, discussionId) : [],
    fault: row.fault,
    canRetry: retryKindOf(team, row) !== null,
    found: foundBy(row),
    canContinue: canContinue(team, row),
    undo: undoStateOf(team, changed),
    snapshotFailure: changed?.snapshotFailure ?? null,
  }
}

/** Only the newest turn of an unchanged member can be continued, and only once. In a work, the captain decides. */
export function canContinue(team: Team, row: DispatchRow): boolean {
  if (row.state !== 'output-limit' || row.workId !== null || row.kind === 'captain') return false
  if (!isAvailable(team, row.groupId, row.agentId) || isFollowedUp(team, row.id)) return false
  const seat = groupSeat(team, row.groupId, row.agentId)
  const session = sessionAt(team, seat.key)
  return (
    session?.id === row.sessionId &&
    session.profile.digest === profileAt(team, seat).digest &&
    dispatches.first(team, 'sessionId = ? ORDER BY startedAt DESC, rowid DESC', session.id)?.id === row.id
  )
}

function foundBy({ handIn }: DispatchRow): Dispatch['found'] {
  if (handIn?.conflicts?.length) return 'conflict'
  return handIn?.checkRun && handIn.checkRun.exitCode !== 0 ? 'failed-check' : null
}
