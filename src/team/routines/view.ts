// Routines as the page shows them.
import type { Need } from '../../contract/groups.ts'
import type { Routine, RoutineRun } from '../../contract/oversight.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { chats } from '../sessions/chats.ts'
import { requests, works } from '../work/store.ts'
import { FAILURES_MAX, retryableRunId, routineRuns, routines, turnedOff, type RoutineRow, type RunRow } from './run.ts'
import { nextRuns } from './schedule.ts'

const RUNS_LISTED = 20

export function toRoutine(team: Team, routine: RoutineRow): Routine {
  const { id, settings } = routine
  return {
    id,
    ...settings,
    nextRuns: settings.enabled ? nextRuns(settings, team.clock.now(), 3) : [],
    retryableRunId: retryableRunId(team, routine),
    runs: routineRuns.where(team, 'routineId = ? ORDER BY rowid DESC LIMIT ?', id, RUNS_LISTED).map((run) => {
      const { routineId, state, reason, startedAt } = run
      return { id: run.id, routineId, state, reason, startedAt, output: outputOf(team, run) }
    }),
  }
}

/** Those that turned themselves off, until the human saves them, on or off. */
export function routineNeeds(team: Team): Need[] {
  return routines
    .where(team, 'failures >= ?', FAILURES_MAX)
    .filter(({ settings }) => !settings.enabled)
    .map((routine) => {
      const { id, settings } = routine
      const last = routineRuns.first(team, 'routineId = ? AND reason IS NOT NULL ORDER BY rowid DESC', id)
      const agentIds = settings.target.kind === 'agent' ? [settings.target.id] : []
      return { id, kind: 'routine', text: turnedOff(routine, last?.reason), groupId: null, agentIds }
    })
}

function outputOf(team: Team, { chatId, discussionId, requestId, workId }: RunRow): RoutineRun['output'] {
  const request = requests.find(team, requestId)
  const work = works.find(team, workId ?? request?.workId ?? null)
  if (work) return { in: 'work', groupId: work.groupId, workId: work.id }
  if (request) return { in: 'group', groupId: request.groupId, messageId: request.id }
  const first = discussionId && dispatches.first(team, 'discussionId = ? ORDER BY rowid', discussionId)
  if (first && first.sourceMessageId) return { in: 'group', groupId: first.groupId, messageId: first.sourceMessageId }
  const chat = chats.find(team, chatId)
  return chat ? { in: 'chat', chatId: chat.id } : null
}
