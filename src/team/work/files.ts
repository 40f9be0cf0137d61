// A work's start and result, as known sets of files.
import { realFolder } from '../../paths/folders.ts'
import type { FolderEdits, Sides } from '../../workspace/file-sets/port.ts'
import { agentOf } from '../agents/store.ts'
import { changedRuns, type ChangedRunRow } from '../dispatch/changed-runs.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { checksOf } from './rules/verdict.ts'
import { works, type WorkRow } from './store.ts'
import { branchOf } from './worktrees.ts'

/** Fixes where the work starts. It comes before each run of a member, and only the first time counts. */
export async function beginWork(team: Team, work: WorkRow): Promise<void> {
  const [branch, folder] = [branchOf(work), folderOf(team, work)]
  if (work.repository !== null && branch !== null)
    return team.fileSets.beginBranch(work.repository, branch, await startingPoint(team, work))
  // A folder that can't be listed has no snapshots either, and the run says why.
  if (folder !== null && team.config.workspaceSnapshots)
    await team.fileSets.beginFolder(work.id, folder, checksOf(work).length > 0).catch(() => {})
}

/** The result of the work that it comes after, until that is committed. One that changed nothing passes on its own start. */
async function startingPoint(team: Team, { after, repository }: WorkRow): Promise<string> {
  const predecessor = works.find(team, after)
  if (!predecessor || predecessor.applied || repository === null || predecessor.repository !== repository) return 'HEAD'
  const branch = branchOf(predecessor)
  return branch !== null && (await team.fileSets.ofBranch(repository, branch))
    ? branch
    : startingPoint(team, predecessor)
}

/**
 * The whole project before and after the work, and the folder that it belongs to. Null where that isn't known: nothing
 * has run in a worktree, the group has no workspace, or a run had no snapshots.
 */
export async function filesOfWork(team: Team, workId: string): Promise<(Sides & { folder: string }) | null> {
  const work = works.get(team, workId)
  const folder = folderOf(team, work)
  if (folder === null) return null
  const isSeen = team.config.workspaceSnapshots && writingRuns(team, work).every((run) => !run.snapshotFailure)
  const changed = work.repository !== null || isSeen ? await changedFiles(team, work) : null
  if (!changed) return null
  return { ...(work.repository === null ? await team.fileSets.withFolder(workId, folder, changed) : changed), folder }
}

/** Enough of the start and the result to tell how they differ. In a shared folder the human's own edits are in neither. */
async function changedFiles(team: Team, work: WorkRow): Promise<Sides | null> {
  const branch = branchOf(work)
  if (work.repository !== null && branch !== null) return team.fileSets.ofBranch(work.repository, branch)
  const folders = await editsOf(team, work, writingRuns(team, work))
  return folders ? team.fileSets.ofEdits(work.id, folders) : team.fileSets.lastOfEdits(work.id)
}

/** Where the work's runs have written, if that is one folder, or else where they would. */
function folderOf(team: Team, work: WorkRow): string | null {
  if (work.repository !== null) return work.repository
  const written = new Set(writingRuns(team, work).map(({ workspace }) => workspace))
  if (written.size > 0) return written.size === 1 ? ([...written][0] ?? null) : null
  const { workspace } = groups.get(team, work.groupId).settings
  return workspace ? realFolder(workspace) : null
}

/** Oldest first. */
function writingRuns(team: Team, { id }: WorkRow): ChangedRunRow[] {
  return changedRuns.where(team, 'id IN (SELECT id FROM dispatches WHERE workId = ?) ORDER BY rowid', id)
}

/** Null if a run's snapshots are no longer kept. Members that have a folder each are told apart by their handles. */
async function editsOf(team: Team, work: WorkRow, runs: ChangedRunRow[]): Promise<FolderEdits[] | null> {
  const isOneFolder = folderOf(team, work) !== null
  const folders = new Map<string, FolderEdits>()
  for (const run of runs) {
    const edits = await team.snapshots.editsOf(run)
    if (!edits && run.state !== 'running' && run.state !== 'none') return null
    const prefix = isOneFolder ? '' : `${agentOf(team, run.agentId ?? '').handle}/`
    const known = folders.get(run.workspace) ?? { folder: run.workspace, prefix, edits: [] }
    folders.set(run.workspace, { ...known, edits: [...known.edits, ...(edits ?? [])] })
  }
  return [...folders.values()]
}
