// A fresh copy is a known set of files, plus `carry`, plus `setup`, that no member has touched.
import { join } from 'node:path'
import type { ProjectSettings } from '../../contract/proof.ts'
import type { CopyChecks, NamedRun } from '../../contract/checks.ts'
import { COPIES_FOLDER } from '../../workspace/copies-port.ts'
import type { FileSet } from '../../workspace/file-sets/port.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { checkerAmong, runCheck } from './checks.ts'
import type { WorkRow } from './store.ts'

/** What a copy is made for: a work, or a trial of settings. */
export interface Purpose {
  /** What its carried files are kept under. */
  key: string
  folder: string
  project: Pick<ProjectSettings, 'carry' | 'setup'>
  groupId: string | null
  memberIds: string[]
}

export interface Order {
  files: FileSet
  checks: string[]
}

export function purposeOf(team: Team, { id, groupId, repository, project }: WorkRow): Purpose {
  const { workspace, memberIds } = groups.get(team, groupId).settings
  return { key: id, folder: repository ?? workspace, project, groupId, memberIds }
}

/** Runs every check, in order, in one fresh copy of the work's. Throws if none can be made. */
export function checkFreshCopy(team: Team, work: WorkRow, order: Order, signal: AbortSignal): Promise<CopyChecks> {
  return checkCopy(team, purposeOf(team, work), order, signal)
}

export async function checkCopy(team: Team, purpose: Purpose, order: Order, signal: AbortSignal): Promise<CopyChecks> {
  const { key, folder, project, groupId, memberIds } = purpose
  const member = await checkerAmong(team, groupId, memberIds)
  const cwd = join(team.config.dataRoot, COPIES_FOLDER, team.newId('copy'))
  const place = { groupId, member, cwd, readable: [] }
  try {
    await team.copies.takeCarried(key, folder, project.carry)
    await team.copies.checkOut(order.files, cwd)
    const { isInstalled } = await team.copies.carryInto(key, cwd, signal)
    const setup = isInstalled || !project.setup ? null : await runCheck(team, place, project.setup, signal)
    const checks: NamedRun[] = []
    if (setup && setup.exitCode !== 0) return { setup, checks }
    for (const command of order.checks) checks.push(await runCheck(team, place, command, signal))
    return { setup, checks }
  } finally {
    team.background(team.copies.remove(cwd))
  }
}

/** The first command that failed there, be it `setup`. */
export function failureOf({ setup, checks }: CopyChecks): NamedRun | null {
  return [setup ?? [], checks].flat().find(({ exitCode }) => exitCode !== 0) ?? null
}
