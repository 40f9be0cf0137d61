// What the rules need of known sets of files. Paths use `/`, and start at the top of the workspace.
import type { FileDiff } from '../../contract/changes.ts'
import type { Edit } from '../snapshots/port.ts'

/** Two sets hold the same files exactly if their `tree` is the same. */
export interface FileSet {
  /** Where git finds the tree: the person's repository, or Cohort's own store. */
  repository: string
  tree: string
}

/** Both are in one repository. */
export interface Sides {
  start: FileSet
  result: FileSet
}

export interface PathChange {
  path: string
  change: 'added' | 'changed' | 'deleted'
  /** Git's mode of what is there afterwards: `100644`, `100755`, `120000` for a link, `160000` for a submodule. */
  mode: string | null
  /** A link on either side. */
  isLink: boolean
}

export interface FolderEdits {
  /** A real path. */
  folder: string
  /** Goes before each path, where a work has several folders. Empty, or ends in a slash. */
  prefix: string
  /** Oldest first. */
  edits: Edit[]
}

export interface FileSets {
  list(set: FileSet): Promise<string[]>
  /** Null if the set has no such file. A link's content is its target. */
  read(set: FileSet, path: string): Promise<Buffer | null>
  compare(before: FileSet, after: FileSet): Promise<PathChange[]>
  /** As `compare`, but with renames found and lines counted. */
  diff(sides: Sides): Promise<FileDiff[]>
  /** A unified diff for each file, in the order of `diff`. */
  patches(sides: Sides): Promise<{ path: string; text: string }[]>
  /** For `git apply`: with binary files, and text in whatever encoding it has. */
  wholePatch(sides: Sides): Promise<Buffer>
  /**
   * `base`, with the paths that `takes` picks as `other` has or lacks them, and then with `replaced` written over it.
   * Where one has a file and the other a folder, what `base` keeps wins.
   */
  mix(
    base: FileSet,
    other: FileSet,
    takes: (path: string) => boolean,
    replaced?: Record<string, string>,
  ): Promise<FileSet>

  /** Makes a work's branch at `from`, and records that as its start. Does nothing if the branch is there. */
  beginBranch(repository: string, branch: string, from: string): Promise<void>
  /** Null if there is no such branch. The result takes in what the worktrees at `unmerged` hold on disk. */
  ofBranch(repository: string, branch: string, unmerged?: string[]): Promise<Sides | null>
  /** What a worktree holds on disk, against what it last had of the work's branch. Null if it isn't checked out. */
  ofWorktree(repository: string, branch: string, path: string): Promise<Sides | null>

  /**
   * Notes which files a shared folder has, so that a work can't hide one by changing what is ignored. `whole` keeps their
   * contents too. Only the first call counts.
   */
  beginFolder(workId: string, folder: string, whole?: boolean): Promise<void>
  /** The folder as the work found it, if that was kept. */
  originOf(workId: string): Promise<FileSet | null>
  /** Only the files that the edits touched, before and after them. An edit that the disk shows as taken back is left out. */
  ofEdits(key: string, folders: FolderEdits[]): Promise<Sides>
  /** What `ofEdits` last gave under that key, which outlasts the snapshots. */
  lastOfEdits(key: string): Promise<Sides | null>
  /** Adds the rest of the folder, as it is now, to both sides. */
  withFolder(workId: string, folder: string, edited: Sides): Promise<Sides>
}
