import { invalid, refused } from '../../contract/errors.ts'
import type { RoutineSettings } from '../../contract/oversight.ts'
import { agentOf, livingAgent } from '../agents/store.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { dueAtFor, runningOf, routines, runRoutine, type RoutineRow } from './run.ts'
import { checkedSchedule, nextRuns } from './schedule.ts'
import { toRoutine } from './view.ts'

export const routineHandlers = {
  'routine.list': ({ team }) => ({
    routines: routines.where(team, 'true ORDER BY rowid').map((row) => toRoutine(team, row)),
  }),
  'routine.preview'({ team }, typed) {
    const schedule = checkedSchedule(typed, team.clock.now())
    return { ...schedule, nextRuns: nextRuns(schedule, team.clock.now(), 3) }
  },
  'routine.create': ({ team }, settings) =>
    toRoutine(team, routines.insert(team, { id: team.newId('routine'), ...checked(team, settings), chatId: null })),
  'routine.update': ({ team }, { routineId, ...settings }) =>
    toRoutine(team, routines.update(team, routineId, checked(team, settings))),
  'routine.setEnabled'({ team }, { routineId, enabled }) {
    routines.update(team, routineId, checked(team, { ...routines.get(team, routineId).settings, enabled }))
  },
  'routine.delete': ({ team }, { routineId }) => void routines.remove(team, 'id = ?', routines.get(team, routineId).id),
  'routine.run'({ team }, { routineId }) {
    if (runningOf(team, routineId)) throw refused('This routine is still running.', '此例行任务仍在运行。')
    runRoutine(team, routines.get(team, routineId))
  },
} satisfies Partial<Handlers>

function checked(team: Team, typed: RoutineSettings): Pick<RoutineRow, 'settings' | 'dueAt' | 'failures'> {
  const settings = { ...typed, ...checkedSchedule(typed, team.clock.now(), typed.enabled) }
  // One whose agent is deleted can still be turned off.
  if (settings.target.kind === 'agent') (settings.enabled ? livingAgent : agentOf)(team, settings.target.id)
  else groups.get(team, settings.target.id)
  if (settings.asGoal && settings.target.kind !== 'group')
    throw invalid('Only a group has a queue to add a goal to.', '只有群才有可加入目标的队列。')
  return { settings, dueAt: dueAtFor(team, settings), failures: 0 }
}
