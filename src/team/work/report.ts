// How every run and job of a work reports to it.
import { mentionOf } from '../agents/store.ts'
import type { Lifecycle } from '../dispatch/kinds.ts'
import { dispatches, unconfirmedDispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Ending, FileChanges } from './rules/events.ts'
import { changeScope, changeWork, noteFileChanges } from './shell.ts'
import { toStep } from './store.ts'

export const reportToWork: Lifecycle = {
  started: (team, dispatch) => changeScope(team, dispatch, { type: 'started', step: toStep(dispatch) }),
  returned: (team, dispatch) => changeScope(team, dispatch, { type: 'returned', step: toStep(dispatch) }),
  ended(team, dispatch, { text, paths, sequel }) {
    const { id, workId, agentId, state, reason, handIn, startedAt, workspace, unknownCalls } = dispatch
    const ending: Ending = {
      ...handIn,
      state: state as Ending['state'],
      reason,
      who: mentionOf(team, agentId),
      hasStarted: startedAt !== null,
      text,
      workspace,
      paths,
      unknownCalls,
      sequel,
      inspection: dispatch.inspectOnly ? (hasUnknownEffects(team, dispatch) ? 'unconfirmed' : 'confirmed') : null,
    }
    changeScope(team, dispatch, { type: 'ended', step: toStep(dispatch), ending }, id)
    if (workspace !== null && paths !== null) noteFileChanges(team, { folder: workspace, paths }, workId)
  },
}

export function hasUnknownEffects(team: Team, { groupId, assignmentId }: DispatchRow): boolean {
  return unconfirmedDispatches(team, groupId).some((earlier) => earlier.assignmentId === assignmentId)
}

/** The human has undone a run, or redone it. It need not be one of a work's. */
export function noteRestoredRun(team: Team, runId: string, change: FileChanges, isRedo: boolean): void {
  const { kind, workId = null, assignmentId = null } = dispatches.find(team, runId) ?? {}
  const isResult = kind === 'assignment' && workId !== null && assignmentId !== null
  if (isResult) changeWork(team, workId, { type: 'run-restored', assignmentId, runId, change, isRedo })
  noteFileChanges(team, change, isResult ? workId : null)
}
