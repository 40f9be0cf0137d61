import { refused } from '../../contract/errors.ts'
import type { Author } from '../../contract/groups.ts'
import { TASK_MOVES, type Task, type TaskMove, type TaskState } from '../../contract/progress.ts'
import { Table } from '../../store/table.ts'
import { dispatches, enqueue, startDiscussion, type DispatchRow } from '../dispatch/store.ts'
import { postMessage } from '../groups/messages.ts'
import { activeGroup, availableMember } from '../groups/store.ts'
import type { Team } from '../team.ts'
import { takeInput } from '../work/captain.ts'

export interface TaskRow extends Omit<Task, 'state' | 'runs' | 'paths'> {
  closedAs: 'accepted' | 'shelved' | null
  /** The run that decides its state. */
  dispatchId: string | null
}

export const tasks = new Table<TaskRow>({ name: 'tasks', noun: 'task', topic: 'progress' })

export function createTask(
  team: Team,
  task: Omit<TaskRow, 'id' | 'closedAs' | 'touchedAt' | 'dispatchId'>,
  dispatchId: string | null = null,
): TaskRow {
  return tasks.insert(team, {
    id: team.newId('task'),
    ...task,
    dispatchId,
    closedAs: null,
    touchedAt: team.clock.now(),
  })
}

export function touchTask(team: Team, { taskId }: DispatchRow): void {
  if (taskId && tasks.find(team, taskId)) tasks.update(team, taskId, { touchedAt: team.clock.now() })
}

export function listTasks(team: Team, groupId: string, limit: number): Task[] {
  return tasks
    .where(team, 'groupId = ? ORDER BY closedAs IS NOT NULL, touchedAt DESC, rowid DESC LIMIT ?', groupId, limit)
    .map((task) => toTask(team, task))
}

export function toTask(team: Team, row: TaskRow): Task {
  const { closedAs: _closedAs, dispatchId, ...task } = row
  const runs = 'SELECT id FROM dispatches WHERE taskId = ?1 OR id = ?2'
  const paths = team.db.all<{ path: string }>(
    `SELECT DISTINCT path FROM artifacts WHERE dispatchId IN (${runs}) LIMIT 50`,
    row.id,
    dispatchId,
  )
  return {
    ...task,
    state: stateOf(team, row),
    runs: team.db.all(runs, row.id, dispatchId).length,
    paths: paths.map(({ path }) => path),
  }
}

export function requireMove(team: Team, task: TaskRow, move: TaskMove): void {
  const state = stateOf(team, task)
  if (!TASK_MOVES[state].includes(move))
    throw refused(`Can't ${move} a task whose state is ${state}.`, '任务当前的状态不允许此操作。')
}

export function moveTask(team: Team, task: TaskRow, move: Exclude<TaskMove, 'edit'>): void {
  const state = stateOf(team, task)
  // A second click on Continue is the same wish.
  if (move === 'continue' && (state === 'queued' || state === 'running')) return
  requireMove(team, task, move)
  if (move === 'delete') return void tasks.remove(team, 'id = ?', task.id)
  const patch: Partial<TaskRow> =
    move === 'continue'
      ? { dispatchId: continueTask(team, task) }
      : move === 'restore'
        ? { closedAs: null, dispatchId: null }
        : { closedAs: move === 'accept' ? 'accepted' : 'shelved' }
  tasks.update(team, task.id, { ...patch, touchedAt: team.clock.now() })
}

function continueTask(team: Team, { id: taskId, groupId, ownerId, title, description }: TaskRow): string | null {
  const group = activeGroup(team, groupId)
  if (group.paused) throw refused('The group is paused. Resume it first.', '群已暂停，请先恢复。')
  const owner = availableMember(team, groupId, ownerId)
  const repeatsTitle = description.trim().startsWith(title.replace(/…$/, ''))
  const author: Author = { kind: 'human' }
  const text = `#${owner.handle} ${repeatsTitle ? description : `${title}\n\n${description}`}`.trim()
  const sourceMessageId = postMessage(team, { groupId, author, text }).id
  if (group.mode === 'open') {
    return enqueue(team, {
      groupId,
      agentId: ownerId,
      discussionId: startDiscussion(team, group),
      kind: 'task',
      taskId,
      sourceMessageId,
    }).id
  }
  takeInput(team, group, sourceMessageId)
  return (
    dispatches.first(team, "groupId = ? AND endedAt IS NULL AND kind = 'captain' AND state = 'queued'", groupId)?.id ??
    null
  )
}

function stateOf(team: Team, { id, closedAs, dispatchId }: TaskRow): TaskState {
  if (closedAs) return closedAs
  if (dispatchId === null) return 'todo'
  const state = dispatches.first(team, 'taskId = ? OR id = ? ORDER BY rowid DESC', id, dispatchId)?.state
  if (state === 'queued') return 'queued'
  if (state === 'delivered' || state === 'running') return 'running'
  return state === 'completed' ? 'awaiting-acceptance' : 'needs-attention'
}
