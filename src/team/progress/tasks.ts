import type { Task } from '../../contract/progress.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'

export interface TaskRow extends Omit<Task, 'state' | 'runs' | 'paths'> {
  closedAs: 'accepted' | 'shelved' | null
  /** The run that decides its state. */
  dispatchId: string | null
  /** In command mode, the message to the captain that does. */
  requestId: number | null
}

export const tasks = new Table<TaskRow>({ name: 'tasks', noun: 'task', topic: 'progress' })

export function createTask(
  team: Context,
  task: Omit<TaskRow, 'id' | 'closedAs' | 'touchedAt' | 'dispatchId' | 'requestId'>,
  dispatchId: string | null = null,
): TaskRow {
  return tasks.insert(team, {
    id: team.newId('task'),
    ...task,
    dispatchId,
    requestId: null,
    closedAs: null,
    touchedAt: team.clock.now(),
  })
}

export function touchTask(team: Context, taskId: string | null): void {
  if (taskId && tasks.find(team, taskId)) tasks.update(team, taskId, { touchedAt: team.clock.now() })
}
