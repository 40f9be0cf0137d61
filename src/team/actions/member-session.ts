import { join } from 'node:path'
import type { Group, Reference } from '../../contract/groups.ts'
import type { Described } from '../../host/port.ts'
import { fileReference } from '../../text/references.ts'
import { groupSeat } from '../dispatch/claims.ts'
import { openSeat } from '../dispatch/seats.ts'
import type { Team } from '../dispatch/team.ts'
import { activeGroup, availableMember } from '../groups/store.ts'
import type { Session } from '../sessions/store.ts'
import { captainSeat, workerSeat } from '../work/runs.ts'
import { onlyOpenWork } from '../work/store.ts'

/** Cohort answers these itself, since they outlast a session. */
const SETTINGS: Described[] = [
  { name: 'model', description: "Change one member's model in this group" },
  { name: 'permission', description: "Change one member's permission in this group" },
]

export function isCaptain({ mode, leadId }: Group, agentId: string): boolean {
  return mode === 'command' && agentId === leadId
}

/** Opens the session that the member's next dispatch would use. That calls no model. */
export function openMemberSession(team: Team, groupId: string, agentId: string): Promise<Session> {
  const group = activeGroup(team, groupId)
  availableMember(team, groupId, agentId)
  const workId = onlyOpenWork(team, groupId)?.id ?? null
  const place = { groupId, agentId, workId, assignmentId: null }
  if (isCaptain(group, agentId)) return openSeat(team, captainSeat(team, place))
  return openSeat(team, workId === null ? groupSeat(team, groupId, agentId) : workerSeat(team, place))
}

export async function findReferences(
  team: Team,
  groupId: string,
  agentId: string,
  trigger: '@' | '/',
  query: string,
): Promise<Reference[]> {
  const { id, profile } = await openMemberSession(team, groupId, agentId)
  if (trigger === '@') {
    const { files, sessions } = await team.host.references(id, profile.cwd, query)
    // Where each member has a folder of its own, a short path would be another file to whoever is named next.
    const isShared = activeGroup(team, groupId).workspace !== ''
    return [
      ...files.map(({ path, kind }) => ({
        kind,
        label: path,
        detail: kind,
        insert: fileReference(isShared ? path : join(profile.cwd, path)),
      })),
      ...sessions.map(({ label, mention }) => ({
        kind: 'session' as const,
        label,
        detail: 'session',
        insert: mention,
      })),
    ]
  }
  const commands = [
    ...SETTINGS,
    ...team.host.slashCommands(id).filter(({ name }) => !SETTINGS.some((own) => own.name === name)),
  ]
  const skills = (await team.host.skills(profile.preset, profile.cwd, profile.skillFolders)).filter(
    ({ name }) => (profile.skills?.includes(name) ?? true) && !commands.some((command) => command.name === name),
  )
  const offer = (kind: Reference['kind'], all: Described[]): Reference[] =>
    all
      .filter(({ name }) => name.includes(query.toLowerCase()))
      .map(({ name, description }) => ({ kind, label: `/${name}`, detail: description, insert: `/${name}` }))
  return [...offer('command', commands), ...offer('skill', skills)]
}
