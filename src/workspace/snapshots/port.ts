// What the rules need of snapshots. A method that can't do its job rejects with a reason for the human.
import type { Preview } from '../../contract/progress.ts'
import type { UndoReport } from '../../contract/undo.ts'

export interface FileChange {
  path: string
  change: 'added' | 'changed' | 'deleted'
  /** False if a file tool alone changed it. */
  byCommand: boolean
  ignored: boolean
  preview: Preview
}

export interface RunChanges {
  /** One per file, with its net change. */
  files: FileChange[]
  /** Whether an undo would have anything to take back. */
  undoable: boolean
  /** Files that snapshots would cover, but that are too large or can't be read. */
  skipped: string[]
}

export interface Version {
  /** As the file system gives it. */
  mode: number
  size: number
  ignored: boolean
  read(): Buffer
}

/** One unbroken change of a run's to a file. */
export interface Edit {
  /** One character per byte of the name. */
  path: string
  before: Version | null
  after: Version | null
}

export interface SnapshotRun {
  id: string
  /** A real path. */
  workspace: string
}

export interface StoredRun extends SnapshotRun {
  createdAt: number
  /** The two git trees that format version 1 recorded for it. */
  trees: { before: string; after: string } | null
}

/** What happens while only `jobs` run may as well be the person's doing: it is shown, and never undone. */
export type Scope = { file: string } | 'command' | 'jobs'

export interface Snapshots {
  /** Takes the snapshot that a run starts from. */
  prepare(workspace: string): Promise<void>
  /**
   * Credits a run with what happens to one file, or else to the whole workspace, until the returned
   * function is called or the run is finished. A watch survives a crash.
   */
  watch(run: SnapshotRun, scope: Scope): Promise<() => Promise<void>>
  /** Ends the run's watches, and gives all that it is credited with. */
  finish(run: SnapshotRun): Promise<RunChanges>
  /** What a run has done so far, oldest first for each file. Null if its snapshots are no longer kept. */
  editsOf(run: StoredRun): Promise<Edit[] | null>
  /** `tree` differs whenever the files that git tracks, or would offer to add, do. Each of `parts` is for those paths alone. */
  fingerprint(workspace: string, parts: string[][]): Promise<{ tree: string; parts: string[] }>
  /** Works for a file outside the workspace too, and while snapshots are off. */
  isIgnored(workspace: string, file: string): Promise<boolean>
  /** Running it twice is harmless. */
  restore(run: StoredRun, direction: 'undo' | 'redo', mode: 'preview' | 'apply'): Promise<UndoReport>
}
