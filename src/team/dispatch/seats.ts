import { isDeepStrictEqual } from 'node:util'
import type { Agent } from '../../contract/agents.ts'
import { CohortError, phraseOf, refused } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { presetProblem } from '../agents/review.ts'
import { agentOf, enabledAgent } from '../agents/store.ts'
import { requireWorkspace, workspaceProblem } from '../files/workspace.ts'
import { groups } from '../groups/store.ts'
import { chats } from '../sessions/chats.ts'
import { applyPermission, modelOf, overridesAt, overridesOf, permissionOf } from '../sessions/overrides.ts'
import { profileFor } from '../sessions/profile.ts'
import { SESSION_PREFIX, sessionAt, sessions, type Profile, type Session, type SessionKind } from '../sessions/store.ts'
import type { Team } from './team.ts'
import { keepWarm } from './warm.ts'

export interface Seat {
  key: string
  kind: SessionKind
  agent: Agent
  cwd: string
  title: string
  groupId?: string
  chatId?: string
  /** Where the first session in this seat starts reading the group's messages. */
  seenMessageId?: number
  /** The turn in its session has done nothing yet, and will be left to the successor. */
  betweenTurns?: boolean
}

export async function requireSoundPreset(team: Team, agent: Agent): Promise<void> {
  const problem = await presetProblem(team, agent)
  if (problem) throw refused(problem.en, problem.zh)
}

/** The seat's session, live and under the agent's present configuration. */
export async function openSeat(team: Team, seat: Seat): Promise<Session> {
  requireWorkspace(team, seat.cwd)
  await requireSoundPreset(team, seat.agent)
  const earlier = sessionAt(team, seat.key)
  const session = team.db.transact(() => fillSeat(team, seat))
  await openSession(team, session, seat.title, session.id !== earlier?.id)
  if (session.chatId === null) keepWarm(team, session.id)
  return session
}

export function profileAt(team: Team, seat: Seat): Profile {
  return profileFor(team, seat.agent, seat.kind, seat.cwd, overridesAt(team, { ...seat, agentId: seat.agent.id }))
}

/** Keeps the seat's session if it is current or in mid-turn; otherwise records a successor that inherits its history. */
export function fillSeat(team: Team, seat: Seat, forkOf?: Session): Session {
  const profile = profileAt(team, seat)
  const current = sessionAt(team, seat.key)
  if (current && (current.profile.digest === profile.digest || (team.turns.has(current.id) && !seat.betweenTurns)))
    return current
  if (current) sessions.update(team, current.id, { state: 'retired' })
  const source = current ?? forkOf
  const seedId = source ? (source.state === 'unseeded' ? source.seedId : source.id) : null
  const session = sessions.insert(team, {
    id: SESSION_PREFIX + team.newId(seat.kind),
    seat: seat.key,
    kind: seat.kind,
    agentId: seat.agent.id,
    groupId: seat.groupId ?? null,
    chatId: seat.chatId ?? null,
    parentId: null,
    seedId,
    profile,
    state: seedId ? 'unseeded' : 'ready',
    seenMessageId: current?.seenMessageId ?? seat.seenMessageId ?? 0,
  })
  if (current?.chatId) chats.update(team, current.chatId, { sessionId: session.id })
  return session
}

export async function openSession(team: Team, stored: Session, title: string, isNew: boolean): Promise<void> {
  const session = await offWithdrawnDefault(team, stored)
  const { id, profile, seedId, parentId } = session
  const { cwd, preset } = profile
  await team.host.openSession({
    id,
    cwd,
    preset,
    permission: permissionOf(team, session),
    model: modelOf(team, session),
    title,
    seedId,
    parentId,
    isNew,
  })
  applyPermission(team, session)
  if (sessions.get(team, id).state === 'unseeded') sessions.update(team, id, { state: 'ready' })
}

/** A session keeps the default model that it started with, until DSH no longer offers that one. */
async function offWithdrawnDefault(team: Team, session: Session): Promise<Session> {
  const { agentId, profile } = session
  const model = team.host.defaultModel()
  if (agentId === null || agentOf(team, agentId).model || isDeepStrictEqual(model, profile.model)) return session
  const { providers } = await team.host.catalog()
  const offered = providers.find(({ id }) => id === profile.model.provider)?.models
  // A provider that lists nothing may only be out of reach.
  if (offered?.length === 0 || offered?.some(({ id }) => id === profile.model.model)) return session
  return sessions.update(team, session.id, { profile: { ...profile, model } })
}

export function chatFolder(team: Team, agent: Agent, groupId: string | null): string {
  return groups.find(team, groupId)?.settings.workspace || agent.workspace
}

export function isOutdated(team: Team, session: Session, agent: Agent): boolean {
  const cwd = session.chatId ? chatFolder(team, agent, session.groupId) : session.profile.cwd
  return profileFor(team, agent, session.kind, cwd, overridesOf(team, session)).digest !== session.profile.digest
}

export function isOfDeletedChat({ kind, chatId, state }: Session): boolean {
  return (kind === 'chat' || kind === 'control') && chatId === null && state === 'retired'
}

/** Why a turn that Cohort didn't start may not begin in this session, if it may not. */
export function sessionRefusal(team: Team, session: Session): Phrase | null {
  if (session.agentId === null) return null
  try {
    enabledAgent(team, session.agentId)
  } catch (error) {
    if (error instanceof CohortError) return phraseOf(error)
    throw error
  }
  if (isOfDeletedChat(session)) return say('This chat was deleted.', '此私聊已删除。')
  const isReplaced = session.state === 'retired'
  const isStale = !isReplaced && session.parentId === null && isOutdated(team, session, agentOf(team, session.agentId))
  if (session.groupId !== null && session.chatId === null && (isReplaced || isStale)) {
    return say(
      "This session ran under the member's earlier settings, and is kept for reading. Go on in its group.",
      '此会话使用的是该成员之前的设置，仅供查看。请回到群里继续。',
    )
  }
  if (isReplaced) {
    return say(
      'This session was replaced by a newer one, and is kept for reading. Go on from My Agents.',
      '此会话已被新会话取代，仅供查看。请从“我的 Agent”继续。',
    )
  }
  if (chats.find(team, session.chatId)?.archived) {
    return say('This chat is archived. Unarchive it to go on.', '此私聊已归档，取消归档后才能继续。')
  }
  if (isStale) {
    return say(
      "The agent's settings or this chat's permission have changed. Open the chat again from My Agents to go on under them.",
      'Agent 的设置或此私聊的权限已更改。请从“我的 Agent”重新打开私聊，以新设置继续。',
    )
  }
  return workspaceProblem(team, session.profile.cwd)
}
