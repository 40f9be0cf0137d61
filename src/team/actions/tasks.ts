import { withTitles } from '../../text/references.ts'
import { refused } from '../../contract/errors.ts'
import { TASK_MOVES, type Task, type TaskMove, type TaskState } from '../../contract/progress.ts'
import { agentOf } from '../agents/store.ts'
import { dispatches, enqueue, startDiscussion } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { postMessage } from '../groups/messages.ts'
import { activeGroup, isAvailable, whyUnavailable } from '../groups/store.ts'
import { tasks, type TaskRow } from '../progress/tasks.ts'
import { fateOf, workOfRequest } from '../work/fate.ts'
import { putBeforeCaptain } from '../work/shell.ts'
import { requests } from '../work/store.ts'

export function listTasks(team: Team, groupId: string, limit: number): Task[] {
  return tasks
    .where(team, 'groupId = ? ORDER BY closedAs IS NOT NULL, touchedAt DESC, rowid DESC LIMIT ?', groupId, limit)
    .map((task) => toTask(team, task))
}

export function toTask(team: Team, row: TaskRow): Task {
  const { closedAs: _closedAs, dispatchId, requestId, ...task } = row
  const runs = 'SELECT id FROM dispatches WHERE taskId = ? OR id = ? OR id = ? OR workId = ?'
  const links = [row.id, dispatchId, requests.find(team, requestId)?.dispatchId ?? null, workOfRequest(team, requestId)]
  const paths = team.db.all<{ path: string }>(
    `SELECT DISTINCT path FROM artifacts WHERE dispatchId IN (${runs}) LIMIT 50`,
    ...links,
  )
  return {
    ...task,
    state: stateOf(team, row),
    runs: team.db.all(runs, ...links).length,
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
      ? continueTask(team, task)
      : move === 'restore'
        ? { closedAs: null, dispatchId: null, requestId: null }
        : { closedAs: move === 'accept' ? 'accepted' : 'shelved' }
  tasks.update(team, task.id, { ...patch, touchedAt: team.clock.now() })
}

function continueTask(
  team: Team,
  { id: taskId, groupId, ownerId, title, description }: TaskRow,
): Pick<TaskRow, 'dispatchId' | 'requestId'> {
  const group = activeGroup(team, groupId)
  if (group.paused) throw refused('The group is paused. Resume it first.', '群已暂停，请先恢复。')
  if (!isAvailable(team, groupId, ownerId)) {
    const { en, zh } = whyUnavailable(agentOf(team, ownerId))
    throw refused(
      `${en} Edit the task to give it another owner, then continue.`,
      `${zh}请点“编辑”为任务另选负责人，再继续。`,
    )
  }
  const repeatsTitle = withTitles(description).trim().startsWith(title.replace(/…$/, ''))
  const message = postMessage(team, {
    groupId,
    author: { kind: 'human' },
    about: { kind: 'task', taskId, ownerId },
    text: (repeatsTitle ? description : `${title}\n\n${description}`).trim(),
  })
  if (group.mode === 'command') {
    putBeforeCaptain(team, message)
    return { dispatchId: null, requestId: message.id }
  }
  const discussionId = startDiscussion(team, group)
  const wanted = { groupId, agentId: ownerId, discussionId, taskId, sourceMessageId: message.id }
  return { dispatchId: enqueue(team, { ...wanted, kind: 'task' }).id, requestId: null }
}

function stateOf(team: Team, { id, closedAs, dispatchId, requestId }: TaskRow): TaskState {
  if (closedAs) return closedAs
  if (requestId !== null) {
    const { is } = fateOf(team, requestId)
    return is === 'failed' ? 'needs-attention' : is === 'completed' ? 'awaiting-acceptance' : is
  }
  if (dispatchId === null) return 'todo'
  // Several members may have run for it. A run that was continued or resumed is judged by what followed.
  const { discussionId } = dispatches.get(team, dispatchId)
  const round = dispatches.where(
    team,
    'discussionId = ? AND (taskId = ? OR id = ? OR followsId = ?)',
    discussionId,
    id,
    dispatchId,
    dispatchId,
  )
  const followed = new Set(round.map(({ followsId }) => followsId))
  const states = round.filter((run) => !followed.has(run.id)).map(({ state }) => state)
  if (states.includes('delivered') || states.includes('running')) return 'running'
  if (states.includes('queued')) return 'queued'
  return states.every((state) => state === 'completed') ? 'awaiting-acceptance' : 'needs-attention'
}
