import { DESK_STATES, type DeskRow, type DeskSession } from '../../contract/oversight.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { HostSession } from '../../host/port.ts'
import { headline } from '../../text/clip.ts'
import { quoteOf } from '../../text/quote.ts'
import { agentOf, listAgents } from '../agents/store.ts'
import { alone } from '../base/alone.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { chats, chatTitle } from '../sessions/chats.ts'
import { failedSessions } from '../sessions/failures.ts'
import { messages } from '../groups/messages.ts'
import { groupOf } from '../groups/store.ts'
import { isOfDeletedChat } from '../dispatch/seats.ts'
import { sessions } from '../sessions/store.ts'
import { assignments, works } from '../work/store.ts'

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
      .map(({ id, title, running, updatedAt, parentId }): DeskSession => {
        const run = dispatches.first(team, 'sessionId = ? ORDER BY startedAt DESC, rowid DESC', id)
        const { en, zh } = alone(team, () => titleOf(team, id, title, run)) ?? inBoth(title)
        return {
          id,
          title: en,
          titleZh: zh,
          state: stateOf(id, running),
          mark: markOf(team, id),
          // DSH dates a session by what the human last typed into it, which a run is not.
          updatedAt: Math.max(updatedAt, run?.endedAt ?? run?.startedAt ?? 0),
          parentId,
          children: shown(childrenOf.get(id)),
        }
      })
      .filter(
        ({ state, updatedAt, children }) =>
          (state !== 'idle' && state !== 'error') || updatedAt >= since || children.length > 0,
      )
      .toSorted((a, b) => DESK_STATES.indexOf(a.state) - DESK_STATES.indexOf(b.state) || b.updatedAt - a.updatedAt)

  const byOwner = Map.groupBy(
    all.filter(({ id, parentId }) => {
      const session = sessions.find(team, id)
      return parentId === null ? !session || !isOfDeletedChat(session) : session?.kind === 'delegate'
    }),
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

function markOf(team: Team, sessionId: string): DeskSession['mark'] {
  const { kind, state } = sessions.find(team, sessionId) ?? {}
  if (kind === 'helper' || kind === 'delegate') return kind
  return state === 'retired' ? 'replaced' : null
}

/** DSH has the title that a session was made with, and names change. */
function titleOf(team: Team, sessionId: string, given: string, run?: DispatchRow): Phrase {
  const { chatId = null, kind, groupId, agentId, parentId } = sessions.find(team, sessionId) ?? {}
  const chat = chats.find(team, chatId)
  if (chat) return inBoth(chatTitle(team, chat) || given)
  if (kind === 'delegate' && agentId) return inBoth(`${agentOf(team, agentId).name} · ${given}`)
  if (!groupId || !agentId || parentId) return inBoth(given)
  const { title } = groupOf(team, groupId)
  if (run?.kind === 'summary') return say(`Summarise the round · ${title}`, `总结本轮讨论 · ${title}`)
  return inBoth(`${(run && jobOf(team, run)) || agentOf(team, agentId).name} · ${title}`)
}

function inBoth(text: string): Phrase {
  return say(text, text)
}

/** What a run was given: an assignment and its goal, a goal, or a message. */
function jobOf(team: Team, run: DispatchRow): string {
  const goal = works.find(team, run.workId)?.goal
  if (goal !== undefined)
    return [assignments.find(team, run.assignmentId)?.key ?? [], headline(goal)].flat().join(' · ')
  const source = messages.find(team, run.sourceMessageId)
  return source && source.author.kind !== 'system' ? quoteOf(source).excerpt : ''
}
