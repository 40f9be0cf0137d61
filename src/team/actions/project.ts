import { statSync } from 'node:fs'
import { glob, readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { CopyChecks } from '../../contract/checks.ts'
import { invalid, refused } from '../../contract/errors.ts'
import { isBinaryDocument } from '../../contract/formats.ts'
import type { GroupSettings } from '../../contract/groups.ts'
import type { Parsed } from '../../contract/index.ts'
import type { projectActions, Proposal } from '../../contract/project.ts'
import { realFolder } from '../../paths/folders.ts'
import type { FileSet } from '../../workspace/file-sets/port.ts'
import { findCarried } from '../../workspace/find-carried.ts'
import { proposeCommands } from '../../workspace/propose.ts'
import { isProtectedByName } from '../../workspace/protection/patterns.ts'
import { filesRunBy } from '../../workspace/protection/scripts.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { chosenWorkspace } from '../files/workspace.ts'
import { readLog } from '../work/check-logs.ts'
import { checkCopy } from '../work/copies.ts'

/** By folder. A trial is no dispatch: it belongs to a form, which may not have a group yet, and a restart forgets it. */
const trials = new Map<string, AbortController>()

export const projectHandlers: Pick<Handlers, keyof typeof projectActions> = {
  'project.propose': ({ team }, { workspace }) => propose(team, chosenWorkspace(team, workspace)),
  'project.try': {
    async prepare({ team }, input) {
      const ran = await tryOut(team, realFolder(chosenWorkspace(team, input.workspace)), input)
      return () => ran
    },
  },
  'project.stopTrying': ({ team }, { workspace }) => stopTrial(realFolder(chosenWorkspace(team, workspace))),
  'check.output': async ({ team }, { logId }) => ({ text: await readLog(team, logId) }),
}

export async function requireFitForWorktrees(
  team: Team,
  { worktrees, workspace }: Partial<GroupSettings>,
): Promise<void> {
  if (!worktrees) return
  if (!workspace)
    throw invalid('Worktrees need a workspace that is a git repository.', '工作树需要一个是 git 仓库的工作区。')
  const obstacle = await team.worktrees.obstacleIn(chosenWorkspace(team, workspace))
  if (obstacle) throw invalid(obstacle.en, obstacle.zh)
}

export async function propose(team: Team, folder: string): Promise<Proposal> {
  const [{ checks, setup }, { paths }, obstacle] = await Promise.all([
    proposeCommands(folder),
    findCarried(folder, null),
    team.worktrees.obstacleIn(folder),
  ])
  // Windows PowerShell has no `&&`.
  const inTurn = setup.join(process.platform === 'win32' ? '; ' : ' && ')
  const protect = await scriptsOf(folder, checks)
  const kind = checks.length === 0 && (await holdsDocuments(folder)) ? 'research' : 'code'
  return { settings: { checks, setup: inTurn, protect, worktrees: obstacle === null }, carried: paths, obstacle, kind }
}

async function holdsDocuments(folder: string): Promise<boolean> {
  for await (const path of glob(['*', '*/*'], { cwd: folder })) if (isBinaryDocument(path)) return true
  return false
}

/** As patterns. Those that their names already protect are left out. */
async function scriptsOf(folder: string, checks: string[]): Promise<string[]> {
  const read = (path: string): Promise<string | null> => readFile(join(folder, path), 'utf8').catch(() => null)
  const named = await filesRunBy(checks, await readdir(folder), read)
  const isOwnFile = (path: string): boolean =>
    !path.startsWith('..') && statSync(join(folder, path), { throwIfNoEntry: false })?.isFile() === true
  return [...named].filter((path) => !isProtectedByName(path) && isOwnFile(path)).map((path) => `/${path}`)
}

async function tryOut(team: Team, folder: string, input: Parsed<'project.try'>): Promise<CopyChecks> {
  const { memberIds, groupId = null, worktrees, checks } = input
  stopTrial(folder)
  const trial = new AbortController()
  trials.set(folder, trial)
  const signal = AbortSignal.any([trial.signal, team.closing])
  const key = team.newId('trial')
  try {
    const files = await startingFiles(team, folder, worktrees)
    return await checkCopy(team, { key, folder, project: input, groupId, memberIds }, { files, checks }, signal)
  } catch (error) {
    throw signal.aborted ? refused('The trial was stopped.', '试运行已停止。') : error
  } finally {
    if (trials.get(folder) === trial) trials.delete(folder)
  }
}

/** What a work would start from now. */
async function startingFiles(team: Team, folder: string, worktrees: boolean): Promise<FileSet> {
  if (!worktrees)
    return (await team.fileSets.withFolder('trial', folder, await team.fileSets.ofEdits('trial', []))).start
  await requireFitForWorktrees(team, { worktrees, workspace: folder })
  return { repository: folder, tree: 'HEAD' }
}

function stopTrial(folder: string): void {
  trials.get(folder)?.abort()
}
