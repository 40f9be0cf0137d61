// Taking up a run that was cut short: by itself where that is safe, or when the human says Retry.
import { isJob, type Sequel } from '../../contract/groups.ts'
import { headline } from '../../text/clip.ts'
import { groups, isAvailable } from '../groups/store.ts'
import { sessions } from '../sessions/store.ts'
import type { RunKind } from './kinds.ts'
import type { TurnRecord } from './record.ts'
import { fillSeat } from './seats.ts'
import { dispatches, type DispatchRow, type Outcome } from './store.ts'
import type { Team } from './team.ts'

export const GO_ON =
  "Your last turn on this was cut off. Go on from where it stopped, and don't repeat a call that succeeded."

const RETRIED: DispatchRow['state'][] = ['failed', 'timed-out', 'blocked']
const CALLS_LISTED = 12
const LATER = 'rowid > (SELECT rowid FROM dispatches WHERE id = ?)'
const SAME_JOB = 'groupId = ? AND agentId = ? AND workId IS ? AND assignmentId IS ? AND joinedId IS NULL'

export function isUnattended(team: Team, groupId: string): boolean {
  return groups.get(team, groupId).settings.unattended
}

/** What becomes of a run that was cut short. Without its `record`, nothing is known of what it did. */
export function sequelOf(team: Team, dispatch: DispatchRow, outcome: Outcome, record?: TurnRecord): Sequel | undefined {
  if (isJob(dispatch.kind) || dispatch.joinedId !== null) return undefined
  if (outcome.state !== 'interrupted') return outcome.sequel
  const isKnown = record?.unknownCalls.length === 0
  if (isUnattended(team, dispatch.groupId)) return isKnown ? 'carry-on' : 'park'
  return isKnown && dispatch.fault ? 'carry-on' : undefined
}

/** The kind of a failed or blocked run that can be retried: one that nothing has taken the place of. */
export function retryKindOf(team: Team, dispatch: DispatchRow): RunKind | null {
  const { id, kind, state, groupId, agentId, workId, assignmentId, joinedId } = dispatch
  if (isJob(kind) || joinedId !== null || !RETRIED.includes(state)) return null
  if (groups.get(team, groupId).archived || !isAvailable(team, groupId, agentId)) return null
  if (dispatches.first(team, `${SAME_JOB} AND ${LATER}`, groupId, agentId, workId, assignmentId, id)) return null
  return (team.kinds[kind].canRetry?.(team, dispatch) ?? true) ? team.kinds[kind] : null
}

/** Gives the run's seat an empty session, which is not shown again what the old one had seen of the group. */
export function startAfresh(team: Team, kind: RunKind, dispatch: DispatchRow): void {
  const seat = kind.seat(team, dispatch)
  const { id, seenMessageId } = fillSeat(team, seat)
  sessions.update(team, id, { state: 'retired' })
  fillSeat(team, { seenMessageId, ...seat })
}

/** Tells a member that takes up its own unfinished run what that has already done. */
export function whatWasDone(team: Team, dispatch: DispatchRow, sessionId: string): string {
  const cutShort: DispatchRow[] = []
  for (let run = earlierRun(team, dispatch); run && wasCutShort(run); run = earlierRun(team, run))
    if (run.toolLog.length > 0) cutShort.unshift(run)
  if (cutShort.length === 0) return ''
  const unseen = cutShort.filter((run) => run.sessionId !== sessionId).flatMap(({ toolLog }) => toolLog)
  const listed = unseen.slice(-CALLS_LISTED).map((call) => `\n- ${headline(call, 120)}`)
  return listed.length > 0 ? `${GO_ON} Its last calls were:${listed.join('')}` : GO_ON
}

function wasCutShort({ state }: DispatchRow): boolean {
  return state === 'failed' || state === 'timed-out' || state === 'blocked' || state === 'interrupted'
}

function earlierRun(team: Team, dispatch: DispatchRow): DispatchRow | undefined {
  const { id, followsId, workId, assignmentId, agentId, kind } = dispatch
  if (assignmentId === null) return dispatches.find(team, followsId)
  const clause = `workId = ? AND assignmentId = ? AND agentId = ? AND kind = ? AND id <> ? AND NOT ${LATER} ORDER BY +rowid DESC`
  return dispatches.first(team, clause, workId, assignmentId, agentId, kind, id, id)
}
