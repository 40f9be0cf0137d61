// What the rules need to make a fresh copy: a known set of files, plus the ignored ones that it can't do without.

/** Under `dataRoot`. */
export const COPIES_FOLDER = 'copies'

/** A tree or a commit, and the folder where git finds it. */
export interface Source {
  repository: string
  tree: string
}

export interface Carrying {
  paths: string[]
  /** False if dependencies are missing, or are for other manifests than the copy's. */
  isInstalled: boolean
}

export interface Copies {
  /** Keeps under `key` what `carry` names in `folder`, as it is now. Does nothing once that key is taken. */
  takeCarried(key: string, folder: string, carry: string[] | null): Promise<void>
  /** Writes the files to a new folder, as a repository of its own. */
  checkOut(files: Source, path: string): Promise<void>
  /** Copies what is kept under `key` ahead of need, so that the next `carryInto` has only to move it. */
  prepareSpare(key: string): Promise<void>
  /** Lays what is kept under `key` over the copy. */
  carryInto(key: string, path: string, signal: AbortSignal): Promise<Carrying>
  remove(path: string): Promise<void>
  /** Removes what was kept under each key that `isWanted` doesn't claim. */
  dropCarried(isWanted: (key: string) => boolean): Promise<void>
}
