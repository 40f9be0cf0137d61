import type { Parsed } from '../../contract/index.ts'
import { STARTER_NAMES, starterMembers } from '../../contract/starter-teams.ts'
import type { Call } from '../dispatch/team.ts'
import { updateGroup } from './group-settings.ts'
import { prepareImport } from './team-file.ts'

export async function prepareStarter(
  call: Call,
  { kind, language, workspace }: Parsed<'team.starter'>,
): Promise<() => { groupId: string }> {
  const agents = starterMembers(kind, language).map(({ readOnly, ...member }) => ({
    ...member,
    ...(readOnly && { permission: 'read-only' }),
  }))
  const members = agents.map(({ handle }) => handle)
  const add = await prepareImport(call, {
    cohortTeam: 1,
    agents,
    // In open mode, a hand-off is how a read-only member gets its findings saved.
    groups: [{ name: STARTER_NAMES[kind][language], mode: 'command', members, handoffs: kind === 'research' }],
  })
  return () => {
    const [groupId = ''] = add().groupIds
    if (workspace) updateGroup(call, groupId, { workspace })
    return { groupId }
  }
}
