import { refused } from '../../contract/errors.ts'
import type { UndoReport } from '../../contract/groups.ts'
import type { FileChange } from '../../workspace/ports.ts'
import { agentOf } from '../agents/store.ts'
import type { Team } from '../team.ts'
import { dispatches, type DispatchRow } from './store.ts'
import type { TurnRecord } from './turn.ts'

/** A snapshot that fails costs the run its undo, and nothing else. */
export async function snapshotBefore(team: Team, { id, workspace }: DispatchRow): Promise<void> {
  if (workspace === null) return
  try {
    const before = await team.snapshots.take(workspace)
    if (before !== null) dispatches.update(team, id, { snapshots: { before } })
  } catch (error) {
    team.report(error)
  }
}

export interface Changes {
  tree: string
  files: FileChange[]
}

/** What the workspace looks like now against the run's start, or undefined if that can't be known. */
export async function snapshotAfter(team: Team, dispatchId: string, record: TurnRecord): Promise<Changes | undefined> {
  const { workspace, snapshots, assignmentId } = dispatches.get(team, dispatchId)
  if (workspace === null || snapshots === null) return undefined
  // A reply that called nothing can't be why a file changed.
  if (record.effects.length === 0 && assignmentId === null) return { tree: snapshots.before, files: [] }
  try {
    const tree = await team.snapshots.take(workspace)
    return tree === null ? undefined : { tree, files: await team.snapshots.diff(workspace, snapshots.before, tree) }
  } catch (error) {
    team.report(error)
    return undefined
  }
}

/** Puts back what a run changed or, if it was undone, what it had written. Running it twice is harmless. */
export async function restoreRun(team: Team, dispatch: DispatchRow, mode: 'preview' | 'apply'): Promise<UndoReport> {
  const { workspace, snapshots } = dispatch
  if (workspace === null || !snapshots?.after) {
    throw refused("This run has no snapshots, so it can't be undone.", '这次运行没有快照，无法撤销。')
  }
  const [from, to] = snapshots.undone ? [snapshots.before, snapshots.after] : [snapshots.after, snapshots.before]
  return whileHolding(team, workspace, () => team.snapshots.restore(workspace, from, to, mode))
}

/** Runs `change` as the workspace's only writer, or refuses if it has one. */
export async function whileHolding<Value>(team: Team, workspace: string, change: () => Promise<Value>): Promise<Value> {
  const claim = { id: team.newId('hold'), agentId: null, exclusive: [], slot: false, group: null, workspace }
  const [writer] = team.scheduler.blockersOf(claim)
  if (writer) {
    const name = writer.agentId ? agentOf(team, writer.agentId).name : 'Cohort'
    throw refused(
      `${name} is writing in this workspace. Wait for it, or stop it.`,
      `${name} 正在写入此工作区。请等待，或先停止它。`,
    )
  }
  team.scheduler.hold(claim)
  try {
    return await change()
  } finally {
    team.scheduler.release(claim.id)
  }
}
