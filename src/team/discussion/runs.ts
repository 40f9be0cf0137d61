// The turns of an open group's members.
import { groupSeat, memberNeeds } from '../dispatch/claims.ts'
import type { RunKind } from '../dispatch/kinds.ts'
import { followUp, unconfirmedDispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { isAvailable } from '../groups/store.ts'
import { touchTask } from '../progress/tasks.ts'
import { noteFileChanges } from '../work/shell.ts'
import { composeReply } from './delivery.ts'
import { askNext } from './in-turn.ts'

const reply: RunKind = {
  seat: (team, { groupId, agentId }) => groupSeat(team, groupId, agentId),
  needs: (team, { groupId, agentId }) => memberNeeds(team, groupSeat(team, groupId, agentId)),
  prepare: async (team, dispatch) => (session, model) => composeReply(team, dispatch, session, model),
  retry: takeUp,
  ended(team, dispatch, { paths, sequel }) {
    if (sequel === 'carry-on') takeUp(team, dispatch)
    touchTask(team, dispatch.taskId)
    if (dispatch.workspace !== null && paths !== null)
      noteFileChanges(team, { folder: dispatch.workspace, paths }, null)
    askNext(team, dispatch)
  },
}

const resume: RunKind = {
  ...reply,
  mustInspectFirst: (team, { groupId, discussionId, agentId }) =>
    unconfirmedDispatches(team, groupId).some(
      (earlier) => earlier.discussionId === discussionId && earlier.agentId === agentId,
    ),
}

export const discussionRuns = { message: reply, handoff: reply, continue: reply, task: reply, summary: reply, resume }

export function takeUp(team: Team, dispatch: DispatchRow): void {
  if (isAvailable(team, dispatch.groupId, dispatch.agentId))
    followUp(team, dispatch, dispatch.kind === 'summary' ? 'summary' : 'resume')
}
