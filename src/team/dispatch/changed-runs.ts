import { SNAPSHOTS_KEPT_MS, type ChangedRun, type UndoState } from '../../contract/undo.ts'
import { Table } from '../../store/table.ts'
import { sessions } from '../sessions/store.ts'
import type { Team } from './team.ts'

export interface ChangedRunRow extends Omit<ChangedRun, 'undo'> {
  groupId: string | null
  /** The conversation that it belongs to, which outlasts any one session. */
  seat: string
  /** A real path. */
  workspace: string
  state: UndoState | 'running'
  /** What format version 1 recorded of a run's snapshots. */
  trees: { before: string; after: string } | null
  /** What its agent has yet to hear of an undo. */
  untold: string | null
}

export const changedRuns = new Table<ChangedRunRow>({
  name: 'changedRuns',
  noun: 'run',
  topic: 'progress',
  json: ['paths', 'skipped', 'snapshotFailure', 'trees'],
})

export function undoStateOf(team: Team, run: ChangedRunRow | undefined): UndoState {
  return !run || run.state === 'running' || run.createdAt < team.clock.now() - SNAPSHOTS_KEPT_MS ? 'none' : run.state
}

/** A child's runs are its caller's. A session that isn't Cohort's is a seat of its own. */
export function seatOfSession(team: Team, sessionId: string): string {
  const session = sessions.find(team, sessionId)
  return session?.parentId ? seatOfSession(team, session.parentId) : (session?.seat ?? sessionId)
}

/** Tells a member, in whichever of its sessions in the group runs next, and a chat in that chat. */
export function takeUndoNews(team: Team, sessionId: string): string {
  const { agentId, groupId, chatId, seat, parentId } = sessions.get(team, sessionId)
  if (parentId) return ''
  const runs = changedRuns.where(
    team,
    'untold IS NOT NULL AND agentId = ? AND (+seat = ? OR +groupId = ?)',
    agentId,
    seat,
    chatId ? null : groupId,
  )
  for (const { id } of runs) changedRuns.update(team, id, { untold: null })
  return runs.map(({ untold }) => untold).join('\n')
}
