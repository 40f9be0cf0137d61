// What Cohort has put in a worktree besides its tracked files: carried files, submodules, and what `setup` made. None of
// it is part of a result.
import { existsSync } from 'node:fs'
import { lstat, readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import writeFileAtomic from 'write-file-atomic'
import { manifestsIn } from './find-carried.ts'
import { foldersAbove } from './repository.ts'

interface Stored {
  /** When each path was put there. */
  times: [string, number][]
  /** Those that the installed dependencies are for. */
  manifests: Record<string, string> | null
}

export class Furnishings {
  private readonly root: string
  private readonly file: string
  private readonly times: Map<string, number>
  private manifests: Stored['manifests']

  private constructor(root: string, file: string, { times, manifests }: Stored) {
    this.root = root
    this.file = file
    this.times = new Map(times)
    this.manifests = manifests
  }

  static async of(root: string, gitDir: string): Promise<Furnishings> {
    const file = join(gitDir, 'cohort-furnishings')
    const stored: Stored = existsSync(file) ? JSON.parse(await readFile(file, 'utf8')) : { times: [], manifests: null }
    return new Furnishings(root, file, stored)
  }

  /** The furnishing that a path is, or lies in. */
  around(path: string): string | undefined {
    return [...foldersAbove(path), path.replace(/\/$/, '')].find((each) => this.times.has(each))
  }

  /** The files at or under a path of a furnishing that have been written since it was put there. */
  async changedAt(path: string, since = this.times.get(this.around(path) ?? '') ?? 0): Promise<string[]> {
    const found = await lstat(join(this.root, path)).catch(() => null)
    if (!found?.isDirectory()) return found && found.ctimeMs > since ? [path] : []
    const names = (await readdir(join(this.root, path))).filter((name) => name !== '.git').toSorted()
    const folder = path.replace(/\/?$/, '/')
    return (await Promise.all(names.map((name) => this.changedAt(folder + name, since)))).flat()
  }

  async isInstalled(): Promise<boolean> {
    return this.manifests !== null && isDeepStrictEqual(this.manifests, await manifestsIn(this.root))
  }

  async add(paths: string[], isInstalled: boolean): Promise<void> {
    // A file's time has fractions of a millisecond.
    const now = Date.now() + 1
    for (const path of paths) this.times.set(path, now)
    this.manifests = isInstalled ? await manifestsIn(this.root) : null
    const stored: Stored = { times: [...this.times], manifests: this.manifests }
    await writeFileAtomic(this.file, JSON.stringify(stored))
  }
}
