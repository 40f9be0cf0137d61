// The permission and model that the human gave one chat, or one member of a group, in place of its agent's.
// They are stored there and not with a session, since sessions come and go.
import type { Agent, Overrides } from '../../contract/agents.ts'
import type { ModelRef } from '../../contract/fields.ts'
import { agentOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'
import { groups } from '../groups/store.ts'
import { chats } from './chats.ts'
import { sessions, type Session } from './store.ts'

/** A chat if it has a `chatId`; otherwise that agent as a member of that group. */
export interface Holder {
  agentId: string | null
  groupId?: string | null
  chatId?: string | null
}

export function overridesAt(team: Context, { agentId, groupId, chatId }: Holder): Overrides {
  if (chatId) return chats.find(team, chatId)?.overrides ?? {}
  return (groupId ? groups.kept(team, groupId).overrides[agentId ?? ''] : undefined) ?? {}
}

/** A helper follows its caller. A delegate keeps what the human agreed to, which is in its profile. */
export function overridesOf(team: Context, session: Session): Overrides {
  if (session.parentId === null) return overridesAt(team, session)
  return session.kind === 'helper' ? overridesOf(team, sessions.get(team, session.parentId)) : {}
}

/** The agent as it works in this group. */
export function asMember(team: Context, groupId: string | null, agent: Agent): Agent {
  return { ...agent, ...overridesAt(team, { agentId: agent.id, groupId }) }
}

/** Asked of every member for a roster, and of every queued run after each change. */
export function isReadOnlyMember(team: Context, groupId: string | null, agent: Agent): boolean {
  const { permission = agent.permission } = overridesAt(team, { agentId: agent.id, groupId })
  return team.db.once(isReadOnlyMember, permission, () => team.host.isReadOnly(permission))
}

export function permissionOf(team: Context, session: Session): string {
  return overridesOf(team, session).permission ?? session.profile.permission
}

export function modelOf(team: Context, session: Session): ModelRef {
  return overridesOf(team, session).model ?? session.profile.model
}

/** A field that is given as undefined goes back to the agent's, and so does the permission that the agent has anyway. */
export function override(team: Context, holder: Holder, patch: Overrides): void {
  const agentId = holder.agentId ?? ''
  const overrides = { ...overridesAt(team, holder), ...patch }
  if (overrides.permission === agentOf(team, agentId).permission) overrides.permission = undefined
  if (holder.chatId) chats.update(team, holder.chatId, { overrides })
  else {
    const group = groups.get(team, holder.groupId ?? null)
    groups.update(team, group.id, { overrides: { ...group.overrides, [agentId]: overrides } })
  }
}

/** Brings DSH's sandbox for the session in line. A child's is fixed when it starts. */
export function applyPermission(team: Context, session: Session): void {
  if (session.parentId === null) team.host.setPermission(session.id, permissionOf(team, session))
}

/** The human used DSH's own picker or `/permission` in a session, unless this is the echo of `applyPermission`. */
export function onPermissionSet(team: Context, sessionId: string, permission: string): void {
  const session = sessions.find(team, sessionId)
  if (session?.parentId !== null) return
  const before = permissionOf(team, session)
  if (permission !== before) override(team, session, { permission })
  // A job keeps the sandbox that it started in.
  if (session.chatId && isNarrower(team, permission, before)) team.background(team.host.stopJobs(sessionId))
}

export function isNarrower(team: Context, permission: string, than: string): boolean {
  return (team.host.reachOf(permission) ?? Infinity) < (team.host.reachOf(than) ?? -Infinity)
}

/** Whoever lowers an agent's permission means it everywhere, so nothing that was raised for it stays wider. */
export function capOverrides(team: Context, { id: agentId, permission: cap }: Agent): void {
  const holders: Holder[] = [
    ...chats.where(team, 'agentId = ?', agentId).map(({ id }) => ({ agentId, chatId: id })),
    ...groups.where(team, 'true').map(({ id }) => ({ agentId, groupId: id })),
  ]
  for (const holder of holders) {
    const { permission } = overridesAt(team, holder)
    if (permission && isNarrower(team, cap, permission)) override(team, holder, { permission: undefined })
  }
}
