import type { GroupSettings } from '../../contract/groups.ts'
import type { Parsed } from '../../contract/index.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { STARTER_NAMES, starterMembers, startersAmong, type StarterKind } from '../../contract/starter-teams.ts'
import { listAgents } from '../agents/store.ts'
import type { Call } from '../dispatch/team.ts'
import { updateGroup } from './group-settings.ts'
import { prepareImport, type TeamFile } from './team-file.ts'

export async function prepareStarter(
  call: Call,
  { kind, language, workspace }: Parsed<'team.starter'>,
): Promise<() => { groupId: string }> {
  const agents = starterAgents(kind, language)
  const members = starterMembers(kind, language).map(({ handle }) => handle)
  const add = await prepareImport(call, {
    cohortTeam: 1,
    agents,
    groups: [{ ...STARTER_SETTINGS, name: STARTER_NAMES[kind][language], members }],
  })
  return () => {
    const [groupId = ''] = add().groupIds
    if (workspace) updateGroup(call, groupId, { workspace })
    return { groupId }
  }
}

/** Gives their ids, the captain's first. One team serves every project, so only those that are missing are made. */
export async function prepareStarterMembers(
  call: Call,
  kind: StarterKind,
  language: keyof Phrase,
): Promise<() => string[]> {
  const additions = await Promise.all(
    starterAgents(kind, language).map((agent) => prepareImport(call, { cohortTeam: 1, agents: [agent], groups: [] })),
  )
  return () => {
    const present = startersAmong(listAgents(call.team), kind)
    return additions.flatMap((add, index) => present[index]?.id ?? add().agentIds)
  }
}

/** In open mode, a hand-off is how a read-only member gets its findings saved. */
export const STARTER_SETTINGS: Pick<GroupSettings, 'mode' | 'handoffs'> = { mode: 'command', handoffs: true }

function starterAgents(kind: StarterKind, language: keyof Phrase): TeamFile['agents'] {
  return starterMembers(kind, language).map(({ readOnly, ...member }) => ({
    ...member,
    ...(readOnly && { permission: 'read-only' }),
  }))
}
