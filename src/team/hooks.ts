import type { Hooks } from '../host/port.ts'
import { successorOf } from './chats/open.ts'
import { foldersOfEarlier } from './discussion/in-turn.ts'
import { snapshotsOf, watchTool } from './dispatch/snapshots.ts'
import type { Team } from './dispatch/team.ts'
import { documentText } from './files/documents.ts'
import { memoryReviser } from './memory/copies.ts'
import { boundsOf } from './sessions/bounds.ts'
import { sessions } from './sessions/store.ts'
import { cohortTools } from './tools/index.ts'
import { attachSession } from './turns/attach.ts'
import { onSessionEvent } from './turns/events.ts'
import {
  beforeEnd,
  beforeRequest,
  beforeRetry,
  beforeStep,
  planRequest,
  refuseIfEnded,
  refuseIfFolderIsGone,
} from './turns/gate.ts'
import { meterCall } from './turns/meter.ts'
import { onProviderDown, watchRequest } from './turns/provider.ts'
import { noteGrantFailure, repairWorkspace } from './turns/repair.ts'
import { followReply } from './turns/reply.ts'
import { foldersOfSession } from './work/worktrees.ts'

/** No request leaves before `upgraded`, which may yet restrict its session. */
export function createHooks(team: Team, upgraded: () => Promise<void>): Hooks {
  return {
    attach: (sessionId, parent) => attachSession(team, sessionId, parent, (names) => cohortTools(team, names)),
    boundsOf(sessionId) {
      const session = sessions.find(team, sessionId)
      return session
        ? boundsOf(team, session, [...foldersOfSession(team, session), ...foldersOfEarlier(team, sessionId)])
        : null
    },
    onEvent: (sessionId, event) => onSessionEvent(team, sessionId, event),
    successorOf: (sessionId) => successorOf(team, sessionId),
    beforeStep: (sessionId, step) => beforeStep(team, sessionId, step),
    beforeEnd: (sessionId) => beforeEnd(team, sessionId),
    beforeRetry: (sessionId) => beforeRetry(team, sessionId),
    planRequest: (sessionId) => planRequest(team, sessionId),
    beforeRequest: (sessionId, signal) => upgraded().then(() => beforeRequest(team, sessionId, signal)),
    reviser: (sessionId, isReply) => memoryReviser(team, sessionId, isReply),
    onProviderDown: (sessionId, fault, canSwitch) => onProviderDown(team, sessionId, fault, canSwitch),
    onModelCall(sessionId, model, isReply) {
      const session = sessions.get(team, sessionId)
      const turn = team.turns.get(sessionId)
      refuseIfEnded(team, session, turn)
      const parent = team.turns.get(session.parentId ?? sessionId)
      const onEnd = meterCall(team, session, model, parent?.dispatchId ?? null)
      const onDelta = isReply && turn ? followReply(team, session, turn) : undefined
      const watch = isReply && turn ? watchRequest(team, turn, model) : undefined
      return {
        giveUp: watch?.giveUp,
        delta(kind, text) {
          turn?.timeLimit.renew()
          parent?.timeLimit.renew()
          watch?.delta(kind, text)
          onDelta?.(kind, text)
        },
        end(usage, isAnswered) {
          watch?.end(usage, isAnswered)
          onEnd(usage, isAnswered)
        },
      }
    },
    async aroundTool(sessionId, tool, run, signal) {
      const turn = team.turns.get(sessionId)
      if (turn) refuseIfFolderIsGone(team, sessions.get(team, sessionId), turn)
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
    readDocument: (path) => documentText(team, path),
    aroundApproval: (sessionId, ask) => snapshotsOf(team, sessions.get(team, sessionId))?.whileAsking(ask) ?? ask(),
  }
}
