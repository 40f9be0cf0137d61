// From a folder to a group that takes goals, in one step.
import { basename } from 'node:path'
import type { Parsed, Value } from '../../contract/index.ts'
import { STARTER_NAMES } from '../../contract/starter-teams.ts'
import { realFolder } from '../../paths/folders.ts'
import { repositoryAround } from '../../workspace/whereabouts.ts'
import type { Call, Team } from '../dispatch/team.ts'
import { chosenWorkspace, workspaceProblem } from '../files/workspace.ts'
import { groups, toGroup, type GroupRow } from '../groups/store.ts'
import { createGroup } from './group-settings.ts'
import { propose, requireFitForWorktrees } from './project.ts'
import { prepareStarterMembers, STARTER_SETTINGS } from './starter-team.ts'

type Opened = Value<'project.open'>

export async function prepareProject(call: Call, input: Parsed<'project.open'>): Promise<() => Opened> {
  const { team } = call
  const folder = input.workspace.trim() && chosenWorkspace(team, input.workspace)
  if (input.settings || !folder) return prepareGroup(call, { ...input, workspace: folder })
  const top = await repositoryAround(folder)
  // A home folder that is kept in git is no project.
  const workspace = top && !workspaceProblem(team, top) ? top : folder
  const find = (): Opened | undefined => {
    const row = groupIn(team, folder) ?? groupIn(team, workspace)
    return row && { group: toGroup(team, row), created: false }
  }
  const found = find()
  if (found) return () => found
  const create = await prepareGroup(call, { ...input, workspace, settings: (await propose(team, workspace)).settings })
  // Another caller may have made it meanwhile.
  return () => find() ?? create()
}

async function prepareGroup(
  call: Call,
  { workspace, kind, language, settings }: Parsed<'project.open'>,
): Promise<() => Opened> {
  await requireFitForWorktrees(call.team, { ...settings, workspace })
  const gather = await prepareStarterMembers(call, kind, language)
  const name = basename(workspace) || STARTER_NAMES[kind][language]
  return () => ({
    group: createGroup(call.team, { ...STARTER_SETTINGS, ...settings, name, workspace, memberIds: gather() }),
    created: true,
  })
}

function groupIn(team: Team, folder: string): GroupRow | undefined {
  const real = realFolder(folder)
  return groups
    .where(team, 'NOT archived ORDER BY updatedAt DESC')
    .find(({ settings: { mode, workspace } }) => mode === 'command' && workspace && realFolder(workspace) === real)
}
