// What the rules need to make a fresh copy: a known set of files, plus the ignored ones that it can't do without.

/** Under `dataRoot`. */
export const COPIES_FOLDER = 'copies'

/** A tree or a commit, and the folder where git finds it. */
export interface Source {
  repository: string
  tree: string
}

export interface Copies {
  /** Keeps under `key` what `carry` names in `folder`, as it is now. Does nothing once that key is taken. */
  takeCarried(key: string, folder: string, carry: string[] | null): Promise<void>
  /** Writes the files to a new folder, as a repository of its own. */
  checkOut(files: Source, path: string): Promise<void>
  /** Lays what was kept under `key` over the copy. Unless `isInstalled`, its dependencies are missing or for other manifests. */
  carryInto(key: string, path: string, signal: AbortSignal): Promise<{ paths: string[]; isInstalled: boolean }>
  remove(path: string): Promise<void>
  /** Removes what was kept under each key that `isWanted` doesn't claim. */
  dropCarried(isWanted: (key: string) => boolean): Promise<void>
}
