import { homedir } from 'node:os'
import { join, parse, resolve } from 'node:path'
import { messageOf } from '../../contract/errors.ts'
import { isInside } from '../../paths/confine.ts'
import { realFolder } from '../../paths/folders.ts'
import { agentOf } from '../agents/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import type { Session } from '../sessions/store.ts'

export interface RepairReport {
  repaired: boolean
  text: string
}

const foldersUnderRepair = new Set<string>()

const repairs = new WeakMap<Turn, 'needed' | 'tried'>()

/** True the first time in a turn that `error` is the Windows sandbox failing to grant itself this very workspace. */
export function noteGrantFailure(turn: Turn, error: string, workspace: string): boolean {
  const isFirst =
    !repairs.has(turn) && error.includes(`SetNamedSecurityInfoW failed (Win32 5): grantWrite(${workspace})`)
  if (isFirst) repairs.set(turn, 'needed')
  return isFirst
}

/** Gives the current user the right to change the workspace's permissions, so that DSH's sandbox can set itself up. */
export async function repairWorkspace(
  team: Team,
  session: Session,
  turn: Turn,
  signal: AbortSignal,
): Promise<RepairReport> {
  const folder = session.profile.cwd
  const refusal = refusalOf(team, session, turn)
  if (refusal) return { repaired: false, text: `The workspace's permissions were not repaired: ${refusal}` }
  repairs.set(turn, 'tried')
  foldersUnderRepair.add(folder)
  try {
    return await attempt(
      team,
      folder,
      join(team.config.dataRoot, 'permission-recovery', `${team.newId('dacl')}.sddl`),
      signal,
    )
  } finally {
    foldersUnderRepair.delete(folder)
  }
}

async function attempt(
  { folderAccess }: Team,
  folder: string,
  backup: string,
  signal: AbortSignal,
): Promise<RepairReport> {
  try {
    await folderAccess.save(folder, backup, signal)
  } catch (error) {
    return {
      repaired: false,
      text: `The permissions of ${folder} could not be saved, so nothing was changed: ${messageOf(error)}`,
    }
  }
  const saved = `The earlier permissions are saved in ${backup}.`
  try {
    await folderAccess.grant(folder, signal)
    return {
      repaired: true,
      text: `The sandbox could not get write access to ${folder} (Win32 5). Cohort repaired it. ${saved}`,
    }
  } catch (error) {
    if (signal.aborted)
      return { repaired: false, text: `The repair of ${folder} was cancelled, and its state is unknown. ${saved}` }
    const outcome = await folderAccess.restore(folder, backup).then(
      () => 'They were put back.',
      (failure: unknown) => `They could not be put back: ${messageOf(failure)}`,
    )
    return { repaired: false, text: `The repair of ${folder} failed: ${messageOf(error)} ${saved} ${outcome}` }
  }
}

function refusalOf(team: Team, { id, agentId, parentId, profile }: Session, turn: Turn): string | null {
  const folder = resolve(profile.cwd)
  if (!repairs.has(turn)) return "Cohort has not seen the sandbox's permission error in this turn."
  if (repairs.get(turn) === 'tried') return 'one attempt was already made in this turn.'
  if (agentId === null || parentId !== null || !agentOf(team, agentId).enabled)
    return 'only an enabled member may ask for it.'
  if (team.host.liveSession(id)?.permission !== 'workspace-write') return 'the session is not under workspace-write.'
  if (realFolder(folder) !== folder) return 'the workspace is a linked folder.'
  if (parse(folder).root === folder) return 'the workspace is the root of a volume.'
  if ([homedir(), team.config.dataRoot].some((guarded) => isInside(folder, realFolder(guarded)))) {
    return "the workspace contains the home folder or Cohort's data."
  }
  return foldersUnderRepair.has(profile.cwd) ? 'another repair of this folder is under way.' : null
}
