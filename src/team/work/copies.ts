// A fresh copy is a known set of files, plus `carry`, plus `setup`, that no member has touched.
import { join } from 'node:path'
import type { ProjectSettings } from '../../contract/proof.ts'
import type { CopyChecks, NamedRun } from '../../contract/checks.ts'
import { digestOf } from '../../store/receipts.ts'
import { COPIES_FOLDER } from '../../workspace/copies-port.ts'
import type { FileSet } from '../../workspace/file-sets/port.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { checkerAmong, runCheck } from './checks.ts'
import { checksOf } from './rules/verdict.ts'
import { isClosed } from './rules/work.ts'
import { works, type WorkRow } from './store.ts'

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

/** Once for each copy that is under way. */
const keysInUse: string[] = []

export function purposeOf(team: Team, { id, groupId, repository, project }: WorkRow): Purpose {
  const { workspace, memberIds } = groups.get(team, groupId).settings
  // The human can move a work to other settings.
  const key = `${id}.${digestOf(project.carry).slice(0, 8)}`
  return { key, folder: repository ?? workspace, project, groupId, memberIds }
}

/** Comes before any member can touch them. Does nothing for a work that will have no copy. */
export async function takeCarried(team: Team, work: WorkRow): Promise<void> {
  const { key, folder, project } = purposeOf(team, work)
  const hasCopies = work.repository !== null || (folder !== '' && checksOf(work).length > 0)
  if (hasCopies) await team.copies.takeCarried(key, folder, project.carry)
}

/** Uses a model's thinking time for the slow part of the work's next copy. What fails here is said when the copy is needed. */
export async function prepareNextCopy(team: Team, { workId }: DispatchRow): Promise<void> {
  const work = works.find(team, workId)
  if (!work || isClosed(work)) return
  await takeCarried(team, work)
    .then(() => team.copies.prepareSpare(purposeOf(team, work).key))
    .catch(() => {})
}

/** Carried files last as long as their work is open, or a copy is being made of them. */
export function dropUnusedCarried(team: Team): void {
  const isWanted = (key: string): boolean => {
    const work = works.find(team, key.split('.')[0] ?? '')
    return keysInUse.includes(key) || (work !== undefined && !isClosed(work) && purposeOf(team, work).key === key)
  }
  team.background(team.copies.dropCarried(isWanted))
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
  keysInUse.push(key)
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
    keysInUse.splice(keysInUse.indexOf(key), 1)
    team.background(team.copies.remove(cwd))
    dropUnusedCarried(team)
  }
}
