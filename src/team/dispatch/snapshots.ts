import { refused } from '../../contract/errors.ts'
import type { UndoReport } from '../../contract/groups.ts'
import type { FileChange } from '../../workspace/ports.ts'
import { agentOf } from '../agents/store.ts'
import type { Team } from '../team.ts'
import { dispatches, type DispatchRow } from './store.ts'
import type { TurnRecord } from './turn.ts'

/** Unlike a command, these can leave nothing running that writes later. */
const FILE_TOOLS = new Set(['write', 'edit'])

export interface Changes {
  tree: string
  files: FileChange[]
}

/** The snapshots around one run, taken while it waits for its model wherever that is exact. One that fails costs the run its undo, and nothing else. */
export class RunSnapshots {
  private readonly team: Team
  private readonly dispatch: DispatchRow
  private readonly record: TurnRecord
  private first: Promise<void> | undefined
  private early: { effects: number; changes: Promise<Changes | undefined> } | undefined

  constructor(team: Team, dispatch: DispatchRow, record: TurnRecord) {
    this.team = team
    this.dispatch = dispatch
    this.record = record
  }

  /** Tool calls and checks wait for this. */
  before(): Promise<void> {
    const { id, workspace } = this.dispatch
    if (workspace === null) return Promise.resolve()
    return (this.first ??= this.team.snapshots
      .take(workspace)
      .then((before) => void (before !== null && dispatches.update(this.team, id, { snapshots: { before } })))
      .catch(this.team.report))
  }

  whileModelThinks(): void {
    const { effects } = this.record
    if (effects.length === 0) return void this.before()
    if (
      effects.length === this.early?.effects ||
      !effects.every(({ name, outcome }) => FILE_TOOLS.has(name) && outcome !== 'running')
    )
      return
    this.early = { effects: effects.length, changes: changesOf(this.team, this.dispatch.id) }
  }

  async after(ranCommands: boolean): Promise<Changes | undefined> {
    await this.first
    const { effects } = this.record
    const early = await this.early?.changes
    if (!ranCommands && effects.length === this.early?.effects) return early
    return changesOf(this.team, this.dispatch.id, ranCommands || effects.length > 0)
  }
}

/** What the workspace looks like now against the run's start, or undefined if that can't be known. */
export async function changesOf(team: Team, dispatchId: string, mayHaveWritten = true): Promise<Changes | undefined> {
  const { workspace, snapshots } = dispatches.get(team, dispatchId)
  if (workspace === null || snapshots === null) return undefined
  if (!mayHaveWritten) return { tree: snapshots.before, files: [] }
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
