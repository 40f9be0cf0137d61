// What the rules need of known sets of files. Paths use `/`, and start at the top of the workspace.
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
  /** Null if there is no such branch. */
  ofBranch(repository: string, branch: string): Promise<Sides | null>

  /** Notes which files a shared folder has, so that a work can't hide one by changing what is ignored. Only the first call counts. */
  beginFolder(workId: string, folder: string): Promise<void>
  /** Only the files that the edits touched, before and after them. An edit that the disk shows as taken back is left out. */
  ofEdits(workId: string, folders: FolderEdits[]): Promise<Sides>
  /** What `ofEdits` last gave for the work, which outlasts the snapshots. */
  lastOfEdits(workId: string): Promise<Sides | null>
  /** Adds the rest of the folder, as it is now, to both sides. */
  withFolder(workId: string, folder: string, edited: Sides): Promise<Sides>
}
