import type { Reviser } from '../../host/port.ts'
import { agentOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'
import { reviseMemories } from '../prompts/memories.ts'
import { oneLine } from '../prompts/quote.ts'
import { sessions } from '../sessions/store.ts'
import { memoryFolder, scopeOf, wordingDigest } from './store.ts'

/**
 * Brings the memories in a request's history up to date. A request for a summary gets none, since nothing could take one
 * out of the summary again; they are recalled afresh after it.
 */
export function memoryReviser(team: Context, sessionId: string, isReply: boolean): Reviser {
  let now: ((wording: string) => string | undefined) | undefined
  return (text, tool) =>
    reviseMemories(text, tool, (wording) => (isReply ? (now ??= presentWordings(team, sessionId))(wording) : undefined))
}

function presentWordings(team: Context, sessionId: string): (wording: string) => string | undefined {
  const session = sessions.find(team, sessionId)
  const agent = session?.agentId ? agentOf(team, session.agentId) : null
  // A fork that DSH made with no parent has no agent, and so no memory.
  if (!session || !agent || agent.memory === 'off') return () => undefined
  const scope = scopeOf(agent, memoryFolder(team, session))
  const rows = team.db.all<{ text: string }>('SELECT text FROM memories WHERE scope = ? AND confirmed', scope)
  const confirmed = new Set(rows.map(({ text }) => oneLine(text)))
  return (wording) =>
    confirmed.has(wording)
      ? wording
      : team.db.get<{ text: string }>(
          'SELECT text FROM formerWordings JOIN memories ON id = memoryId WHERE digest = ? AND scope = ? AND confirmed',
          wordingDigest(wording),
          scope,
        )?.text
}
