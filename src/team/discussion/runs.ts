// The turns of an open group's members.
import { groupSeat, memberNeeds } from '../dispatch/claims.ts'
import type { RunKind } from '../dispatch/kinds.ts'
import { unconfirmedDispatches } from '../dispatch/store.ts'
import { touchTask } from '../progress/tasks.ts'
import { noteFileChanges } from '../work/shell.ts'
import { composeReply } from './delivery.ts'

const reply: RunKind = {
  seat: (team, { groupId, agentId }) => groupSeat(team, groupId, agentId),
  needs: (team, { groupId, agentId }) => memberNeeds(team, groupSeat(team, groupId, agentId)),
  prepare: async (team, dispatch) => (session, model) => composeReply(team, dispatch, session, model),
  ended(team, dispatch, { paths }) {
    touchTask(team, dispatch.taskId)
    if (dispatch.workspace !== null && paths !== null)
      noteFileChanges(team, { folder: dispatch.workspace, paths }, null)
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
