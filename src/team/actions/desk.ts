import { DESK_STATES, type DeskRow, type DeskSession } from '../../contract/oversight.ts'
import type { HostSession } from '../../host/port.ts'
import { listAgents } from '../agents/store.ts'
import type { Team } from '../dispatch/team.ts'
import { chats } from '../sessions/chats.ts'
import { failedSessions } from '../sessions/failures.ts'
import { sessions } from '../sessions/store.ts'

const DAY_MS = 86_400_000

export async function deskRows(team: Team, days: number | null): Promise<DeskRow[]> {
  const [all, { presets }] = await Promise.all([team.host.listSessions(), team.host.catalog()])
  const since = days === null ? 0 : team.clock.now() - days * DAY_MS
  const waiting = new Set(Array.from(team.prompts.values(), (prompt) => prompt.sessionId))
  const childrenOf = Map.groupBy(all, (session) => session.parentId)

  const stateOf = (id: string, running: boolean): DeskSession['state'] => {
    if (waiting.has(id)) return 'waiting'
    if (!running) return failedSessions.find(team, id) ? 'error' : 'idle'
    return team.scheduler.waitOf(team.turns.get(id)?.id ?? '') ? 'queued' : 'running'
  }

  const shown = (list: HostSession[] = []): DeskSession[] =>
    list
      .map(({ id, title, running, updatedAt }): DeskSession => ({
        id,
        title: chats.find(team, sessions.find(team, id)?.chatId ?? null)?.title || title,
        state: stateOf(id, running),
        updatedAt,
        children: shown(childrenOf.get(id)),
      }))
      .filter(
        ({ state, updatedAt, children }) =>
          (state !== 'idle' && state !== 'error') || updatedAt >= since || children.length > 0,
      )
      .toSorted((a, b) => DESK_STATES.indexOf(a.state) - DESK_STATES.indexOf(b.state) || b.updatedAt - a.updatedAt)

  const byOwner = Map.groupBy(
    childrenOf.get(null) ?? [],
    ({ id, preset }) => sessions.find(team, id)?.agentId ?? preset,
  )
  const row = (kind: DeskRow['kind'], id: string | null, name: string): DeskRow => ({
    kind,
    id: id ?? '',
    name,
    sessions: shown(byOwner.get(id)),
  })
  return [
    ...listAgents(team).map(({ id, name }) => row('agent', id, name)),
    ...presets.filter(({ builtin }) => !builtin).map(({ id, name }) => row('preset', id, name)),
    ...(byOwner.has(null) ? [row('unknown', null, '')] : []),
  ]
}
