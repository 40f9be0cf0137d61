import { refused } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import { SNAPSHOTS_KEPT_MS, type ChangedRun, type UndoReport } from '../../contract/undo.ts'
import { requireFolder } from '../../paths/folders.ts'
import { agentOf } from '../agents/store.ts'
import { changedRuns, seatOfSession, undoStateOf, type ChangedRunRow } from '../dispatch/changed-runs.ts'
import { whileHolding } from '../dispatch/writers.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { postNotice } from '../groups/messages.ts'
import { groups } from '../groups/store.ts'
import { undoNews } from '../prompts/undo.ts'
import { noteRestoredRun } from '../work/report.ts'

export const undoHandlers = {
  'run.list'({ team }, { groupId, sessionId = '', before, limit }) {
    const rows = changedRuns.where(
      team,
      `${groupId ? 'groupId' : 'seat'} = ? AND state <> 'running' AND createdAt >= ?
       AND rowid < coalesce((SELECT rowid FROM changedRuns WHERE id = ?), ${Number.MAX_SAFE_INTEGER})
       ORDER BY rowid DESC LIMIT ?`,
      groupId ? groups.get(team, groupId).id : seatOfSession(team, sessionId),
      team.clock.now() - SNAPSHOTS_KEPT_MS,
      before ?? null,
      limit,
    )
    return { runs: rows.map((row) => toChangedRun(team, row)) }
  },
  'dispatch.previewUndo': ({ team }, { dispatchId }) => restore(team, undoableRun(team, dispatchId), 'preview'),
  'dispatch.undo': {
    // The files go first: after a crash between the two steps, asking again finishes the job.
    async prepare({ team }, { dispatchId }) {
      const run = undoableRun(team, dispatchId)
      const report = await restore(team, run, 'apply')
      return () => {
        const { id, groupId, agentId, workspace } = run
        const isRedo = run.state === 'undone'
        const paths = [...report.restored, ...report.deleted]
        // Taking back an undo that nobody has heard of is no news.
        const untold = changedRuns.get(team, id).untold === null ? undoNews(report, isRedo) : null
        changedRuns.update(team, id, { state: isRedo ? 'available' : 'undone', untold })
        if (paths.length > 0) noteRestoredRun(team, id, { folder: workspace, paths }, isRedo)
        if (!groupId) return report
        team.db.changed('dispatches', groupId)
        const name = agentId ? agentOf(team, agentId).name : 'DSH'
        const [restored, deleted, left] = [report.restored.length, report.deleted.length, report.left.length]
        const verb = isRedo ? say('redid', '重做') : say('undid', '撤销')
        postNotice(
          team,
          groupId,
          say(
            `The human ${verb.en} a run of ${name}. Files restored: ${restored}. Deleted: ${deleted}. Not taken back: ${left}.`,
            `真人${verb.zh}了 ${name} 的一次运行。已还原 ${restored} 个文件，删除 ${deleted} 个，未能恢复原状 ${left} 个。`,
          ),
        )
        return report
      }
    },
  },
} satisfies Partial<Handlers>

function toChangedRun(team: Team, row: ChangedRunRow): ChangedRun {
  const { id, agentId, fileCount, paths, snapshotFailure, skipped, createdAt } = row
  return { id, agentId, undo: undoStateOf(team, row), fileCount, paths, snapshotFailure, skipped, createdAt }
}

function undoableRun(team: Team, id: string): ChangedRunRow {
  const run = changedRuns.find(team, id)
  if (run && undoStateOf(team, run) !== 'none') return run
  const why =
    run?.snapshotFailure ??
    say(
      'It has not ended, changed nothing, or is older than its snapshots are kept.',
      '它尚未结束、没有改动，或已超过快照的保留期限。',
    )
  throw refused(`This run can't be undone. ${why.en}`, `无法撤销这次运行。${why.zh}`)
}

function restore(team: Team, run: ChangedRunRow, mode: 'preview' | 'apply'): Promise<UndoReport> {
  requireFolder(run.workspace)
  const direction = run.state === 'undone' ? 'redo' : 'undo'
  return whileHolding(team, run.workspace, () => team.snapshots.restore(run, direction, mode))
}
