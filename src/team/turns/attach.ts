import { refused } from '../../contract/errors.ts'
import type { Attachment, HostTool } from '../../host/port.ts'
import { agentOf } from '../agents/store.ts'
import { isWriter } from '../dispatch/claims.ts'
import type { Team } from '../dispatch/team.ts'
import { chats, insertChat } from '../sessions/chats.ts'
import { overridesOf } from '../sessions/overrides.ts'
import { isReadingTool, toolRefusal } from '../sessions/policy.ts'
import { profileFor } from '../sessions/profile.ts'
import { SESSION_PREFIX, sessions, type CohortTool, type Session } from '../sessions/store.ts'

/** What a session gets whenever DSH brings it to life, by whatever path. */
export function attachSession(
  team: Team,
  sessionId: string,
  parent: { id: string; isChild: boolean } | null,
  toolsOf: (names: CohortTool[]) => HostTool[],
): Attachment | HostTool[] {
  const session = sessions.find(team, sessionId) ?? (parent && adopt(team, sessionId, parent))
  if (!session) {
    if (sessionId.startsWith(SESSION_PREFIX))
      throw refused("Cohort has no record of this session, so it can't run with its agent's guards.")
    return team.config.ordinarySessionTools && !parent?.isChild ? toolsOf(['presets', 'delegate', 'control']) : []
  }
  const { persona, skills, skillFolders } = session.profile
  return {
    persona,
    skills,
    skillFolders,
    tools: toolsOf(session.profile.cohortTools),
    shows: (tool) => toolRefusal(session.profile, tool) === undefined,
    refusal: (tool) => refusalNow(team, session, tool),
  }
}

function refusalNow(team: Team, session: Session, tool: string): string | undefined {
  const turn = team.turns.get(session.id)
  if (turn?.forcedOutcome) return 'This turn has been ended.'
  if (turn?.inspectOnly && !isReadingTool(tool)) {
    return 'An earlier run left unknown side effects. Only look, then report what you found; the human must confirm it first.'
  }
  // A turn that began as a reader doesn't hold its workspace, whatever its permission has become since.
  const readOnly = !isWriter(team, session) || turn?.access === 'reader'
  return toolRefusal({ ...session.profile, readOnly }, tool)
}

/** DSH made this session from one of ours: a fork becomes another chat, and a subagent keeps its parent's guards. */
function adopt(team: Team, id: string, parent: { id: string; isChild: boolean }): Session | undefined {
  const source = sessions.find(team, parent.id)
  if (!source) return undefined
  const { agentId } = source
  const inherited = { ...source, id, seedId: null, state: 'ready', seenMessageId: 0 } as const
  if (parent.isChild || agentId === null) {
    const profile = { ...source.profile, cohortTools: [] }
    return sessions.insert(team, { ...inherited, seat: id, kind: 'helper', chatId: null, parentId: parent.id, profile })
  }
  return team.db.transact(() => {
    const groupId = source.kind === 'control' ? source.groupId : null
    const title = chats.find(team, source.chatId)?.title
    const chat = insertChat(team, {
      id: team.newId('chat'),
      agentId,
      sessionId: id,
      groupId,
      title: title ? `${title} (2)` : '',
      overrides: overridesOf(team, source),
    })
    const profile = source.chatId
      ? source.profile
      : profileFor(team, agentOf(team, agentId), 'chat', source.profile.cwd, chat.overrides)
    const kind = groupId ? 'control' : 'chat'
    return sessions.insert(team, {
      ...inherited,
      seat: `chat:${chat.id}`,
      kind,
      groupId,
      chatId: chat.id,
      parentId: null,
      profile,
    })
  })
}
