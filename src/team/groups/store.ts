import type { Agent, Overrides } from '../../contract/agents.ts'
import { refused } from '../../contract/errors.ts'
import type { Group, GroupSettings } from '../../contract/groups.ts'
import { handleKey } from '../../contract/handles.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { Table } from '../../store/table.ts'
import { agentOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'

export interface GroupRow {
  id: string
  settings: GroupSettings
  paused: boolean
  /** A model may lift its own pause, but not the human's. */
  pausedByModel: boolean
  overrides: Record<string, Overrides>
  archived: boolean
  unread: boolean
  position: number
  updatedAt: number
}

export const groups = new Table<GroupRow>({
  name: 'groups',
  hot: true,
  noun: 'group',
  topic: 'groups',
  json: ['settings', 'overrides'],
  flags: ['paused', 'pausedByModel', 'archived', 'unread'],
})

export function toGroup(team: Context, { settings, pausedByModel: _byModel, ...row }: GroupRow): Group {
  const title =
    settings.name ||
    membersOf(team, settings)
      .map((member) => member.name)
      .join(', ')
  return { ...row, ...settings, title }
}

export function groupOf(team: Context, groupId: string): Group {
  return team.db.once(groupOf, groupId, () => toGroup(team, groups.get(team, groupId)))
}

export function activeGroup(team: Context, groupId: string): Group {
  const group = groupOf(team, groupId)
  if (group.archived) throw refused('This group is archived. Unarchive it first.', '此群已归档，请先取消归档。')
  return group
}

export function membersOf(team: Context, { memberIds }: Pick<GroupSettings, 'memberIds'>): Agent[] {
  return memberIds.map((agentId) => agentOf(team, agentId))
}

/** Whether the agent may still run and speak in the group. */
export function isAvailable(team: Context, groupId: string, agentId: string): boolean {
  const { enabled, deleted } = agentOf(team, agentId)
  return enabled && !deleted && groups.get(team, groupId).settings.memberIds.includes(agentId)
}

export function availableMember(team: Context, groupId: string, agentId: string): Agent {
  const agent = agentOf(team, agentId)
  if (isAvailable(team, groupId, agentId)) return agent
  const { en, zh } = whyUnavailable(agent)
  throw refused(en, zh)
}

export function whyUnavailable({ name, deleted, enabled }: Agent): Phrase {
  if (deleted) return say(`${name} was deleted.`, `${name} 已被删除。`)
  if (!enabled) return say(`${name} is disabled.`, `${name} 已停用。`)
  return say(`${name} is not a member of this group.`, `${name} 不是此群成员。`)
}

/** The enabled member that a model means by `handle`. The refusal lists the valid ones. */
export function memberByHandle(team: Context, groupId: string, handle: string): Agent {
  const members = membersOf(team, groups.get(team, groupId).settings).filter((member) => member.enabled)
  const found = members.find((member) => handleKey(member.handle) === handleKey(handle))
  if (found) return found
  throw refused(
    `"${handle}" is not an enabled member of this group. Use one of: ${members.map((member) => member.handle).join(', ')}.`,
  )
}
