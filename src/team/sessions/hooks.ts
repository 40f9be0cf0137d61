import type { Hooks } from '../../host/port.ts'
import { snapshotsOf, watchTool } from '../dispatch/snapshots.ts'
import { memoryReviser } from '../knowledge/copies.ts'
import type { Team } from '../team.ts'
import { foldersOfWork } from '../work/worktrees.ts'
import { attachSession } from './attach.ts'
import { boundsOf } from './bounds.ts'
import { onSessionEvent } from './events.ts'
import { onProviderDown } from './fallback.ts'
import { beforeRequest, beforeStep, planRequest, refuseIfEnded } from './gate.ts'
import { meterCall } from './meter.ts'
import { noteGrantFailure, repairWorkspace } from './repair.ts'
import { followReply } from './reply.ts'
import { sessions } from './store.ts'

/** No request leaves before `upgraded`, which may yet restrict its session. */
export function createHooks(team: Team, upgraded: () => Promise<void>): Hooks {
  return {
    attach: (sessionId, parent) => attachSession(team, sessionId, parent),
    boundsOf(sessionId) {
      const session = sessions.find(team, sessionId)
      return session ? boundsOf(team, session, foldersOfWork(team, session)) : null
    },
    onEvent: (sessionId, event) => onSessionEvent(team, sessionId, event),
    beforeStep: (sessionId, step) => beforeStep(team, sessionId, step),
    planRequest: (sessionId) => planRequest(team, sessionId),
    beforeRequest: (sessionId, signal) => upgraded().then(() => beforeRequest(team, sessionId, signal)),
    reviser: (sessionId, isReply) => memoryReviser(team, sessionId, isReply),
    onProviderDown: (sessionId, fault) => onProviderDown(team, sessionId, fault),
    onModelCall(sessionId, model, isReply) {
      const session = sessions.get(team, sessionId)
      const turn = team.turns.get(sessionId)
      refuseIfEnded(team, session, turn)
      const onEnd = meterCall(team, session, model, team.turns.get(session.parentId ?? sessionId)?.dispatchId ?? null)
      return { end: onEnd, delta: isReply && turn ? followReply(team, session, turn) : () => {} }
    },
    async aroundTool(sessionId, tool, run, signal) {
      const turn = team.turns.get(sessionId)
      const watched = (): Promise<string | null> => watchTool(team, sessionId, tool, run)
      const error = await watched()
      if (error === null || tool !== 'pwsh' || !turn || !team.config.workspacePermissionRepair) return null
      const session = sessions.get(team, sessionId)
      if (!noteGrantFailure(turn, error, session.profile.cwd)) return null
      const { repaired, text } = await repairWorkspace(team, session, turn, signal)
      // The command never started, so running it again repeats nothing.
      if (repaired) await watched()
      return text
    },
    aroundApproval: (sessionId, ask) => snapshotsOf(team, sessions.get(team, sessionId))?.whileAsking(ask) ?? ask(),
  }
}
