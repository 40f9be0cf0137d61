import type { Team } from './team.ts'

/** A live session keeps its whole log in memory, and a closed one is read again when it is next needed. */
const WARM_SESSIONS_MAX = 32

/** Notes that a group's session is about to be used, and closes those that were used longest ago. Chats are DSH's to keep. */
export function keepWarm(team: Team, sessionId: string): void {
  const { warmSessions, turns, runs, host } = team
  warmSessions.delete(sessionId)
  warmSessions.add(sessionId)
  for (const id of [...warmSessions].slice(0, -WARM_SESSIONS_MAX)) {
    if (turns.has(id) || runs.values().some((run) => run.sessionId === id)) continue
    warmSessions.delete(id)
    team.briefed.delete(id)
    team.background(host.closeSession(id))
  }
}
