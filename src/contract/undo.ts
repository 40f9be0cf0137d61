import * as z from 'zod'
import { change, read } from './action.ts'
import { id } from './fields.ts'
import { say, type Phrase } from './phrase.ts'
import { rule } from './problems.ts'

export const SNAPSHOTS_KEPT_MS = 30 * 86_400_000

export type UndoState = 'none' | 'available' | 'undone'

/** A folder's path ends in `/`. */
export interface UndoReport {
  restored: string[]
  deleted: string[]
  /** All that is not taken back: what has changed since the run, and the three lists below. */
  left: string[]
  /** Deleted or overwritten, and can't be put back: no copy is kept, or the disk refuses. */
  lost: string[]
  /** Not deleted, because they may be the only copy or the disk refuses. */
  stuck: string[]
  /** Changed while only a background job of the run was running, so perhaps by the person. */
  unsure: string[]
  /** What becomes of branches and repositories. */
  notes: Phrase[]
}

/** A writer's turn that changed its workspace, or whose snapshots failed. */
export interface ChangedRun {
  /** A dispatch's id, or that of a turn that was none. */
  id: string
  agentId: string | null
  undo: UndoState
  fileCount: number
  /** The first few. */
  paths: string[]
  /** Why changes may be missing, if snapshots were off or failed. */
  snapshotFailure: Phrase | null
  /** Files of the workspace that were too large to keep a copy of; the first few. */
  skipped: string[]
  createdAt: number
}

export function noSnapshots(failure: Phrase): Phrase {
  return say(
    `Changes may be missing, and beyond undo. ${failure.en}`,
    `部分改动可能未被记录，也无法撤销。${failure.zh}`,
  )
}

const run = z.strictObject({ dispatchId: id })

export const undoActions = {
  'run.list': read<{ runs: ChangedRun[] }>()(
    'List the runs of a group, or of a chat by its session, that changed files, newest first. Each id is a dispatchId for dispatch.undo.',
    z
      .strictObject({
        groupId: id.optional(),
        sessionId: id.optional(),
        before: id.optional(),
        limit: z.int().min(1).max(500).default(50),
      })
      .refine(
        ({ groupId, sessionId }) => !groupId !== !sessionId,
        rule('must name either a group or a session', '必须指定群或会话中的一个'),
      ),
    ['progress'],
  ),
  'dispatch.previewUndo': read<UndoReport>()('Say what dispatch.undo would restore, delete and leave.', run, []),
  'dispatch.undo': change<UndoReport>()('Restore the files that a run changed. On an undone run, redo it.', run),
}
