// A work's start and result, as known sets of files.
import { realFolder } from '../../paths/folders.ts'
import type { Changeset } from '../../workspace/commits/port.ts'
import type { FolderEdits, Sides } from '../../workspace/file-sets/port.ts'
import { agentOf } from '../agents/store.ts'
import { changedRuns, type ChangedRunRow } from '../dispatch/changed-runs.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { checksOf } from './rules/verdict.ts'
import { isClosed } from './rules/work.ts'
import { commitHolding } from './standings.ts'
import { assignmentsOf, works, type WorkRow } from './store.ts'
import { branchOf, worktreeOf } from './worktrees.ts'

/** Fixes where the work starts. It comes before each run of a member, and only the first time counts. */
export async function beginWork(team: Team, work: WorkRow): Promise<void> {
  const [branch, folder] = [branchOf(work), folderOf(team, work)]
  if (work.repository !== null && branch !== null)
    return team.fileSets.beginBranch(work.repository, branch, await startingPoint(team, work))
  // A folder that is known only by the work's having written there no longer holds the start.
  if (folder === null || !team.config.workspaceSnapshots || writingRuns(team, work).length > 0) return
  // A folder that can't be listed has no snapshots either, and the run says why.
  await team.fileSets.beginFolder(startKeyOf(work), folder, checksOf(work).length > 0).catch(() => {})
}

/** What a shared folder's start is kept under. A work that goes on after a commit starts anew. */
export function startKeyOf({ id, landing }: WorkRow): string {
  return landing.since === 0 ? id : `${id}-${landing.since}`
}

/** The result of the work that it comes after, until the checked-out commit has that. One that changed nothing passes on its own start. */
async function startingPoint(team: Team, { after, repository }: WorkRow): Promise<string> {
  const predecessor = works.find(team, after)
  if (!predecessor || repository === null || predecessor.repository !== repository) return 'HEAD'
  const commit = commitHolding(team, predecessor)
  if (commit !== null && (await team.commits.holds(repository, commit, 'checked-out'))) return 'HEAD'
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
  return {
    ...(work.repository === null ? await team.fileSets.withFolder(startKeyOf(work), folder, changed) : changed),
    folder,
  }
}

/**
 * Enough of the start and the result to tell how they differ. In a shared folder the human's own edits are in neither.
 * `live` takes in what the worktrees of an unfinished work hold that is not merged yet.
 */
export async function changedFiles(team: Team, work: WorkRow, live?: 'live'): Promise<Sides | null> {
  const branch = branchOf(work)
  if (work.repository !== null && branch !== null) {
    const unmerged = (live && !isClosed(work) ? assignmentsOf(team, work.id) : [])
      .filter(({ state, onBranch }) => state !== 'dropped' && onBranch !== 'all')
      .flatMap(({ id }) => worktreeOf(team, work, id)?.path ?? [])
    return team.fileSets.ofBranch(work.repository, branch, unmerged)
  }
  // What happens in the folder after a commit says nothing of the work.
  const isSettled = work.discarded || commitHolding(team, work) !== null
  const folders = isSettled ? null : await editsOf(team, work, writingRuns(team, work))
  return folders ? team.fileSets.ofEdits(work.id, folders) : team.fileSets.lastOfEdits(work.id)
}

/** What one assignment has changed and not yet merged or, in a shared folder, all that it has. */
export async function filesOfAssignment(team: Team, work: WorkRow, assignmentId: string): Promise<Sides | null> {
  const worktree = worktreeOf(team, work, assignmentId)
  if (worktree) return team.fileSets.ofWorktree(worktree.repository, worktree.workBranch, worktree.path)
  const own = writingRuns(team, work).filter(({ id }) => dispatches.get(team, id).assignmentId === assignmentId)
  const folders = await editsOf(team, work, own)
  return folders && team.fileSets.ofEdits(assignmentId, folders)
}

export function changesetOf(team: Team, work: WorkRow, sides: Sides | null): Changeset | null {
  const folder = folderOf(team, work)
  return sides && folder !== null ? { ...sides, folder, branch: branchOf(work) } : null
}

/** Where the work's runs have written, if that is one folder, or else where they would. */
export function folderOf(team: Team, work: WorkRow): string | null {
  if (work.repository !== null) return work.repository
  const written = new Set(writingRuns(team, work).map(({ workspace }) => workspace))
  if (written.size > 0) return written.size === 1 ? ([...written][0] ?? null) : null
  const { workspace } = groups.get(team, work.groupId).settings
  return workspace ? realFolder(workspace) : null
}

export function hasWritten(team: Team, work: WorkRow): boolean {
  return work.repository !== null || work.landing.since > 0 || writingRuns(team, work).length > 0
}

/** Oldest first, since the work was last committed. */
export function writingRuns(team: Team, { id, landing }: WorkRow): ChangedRunRow[] {
  const clause = 'id IN (SELECT id FROM dispatches WHERE workId = ?) AND createdAt >= ? ORDER BY rowid'
  return changedRuns.where(team, clause, id, landing.since)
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
