import { hash } from 'node:crypto'
import { lstatSync, statSync } from 'node:fs'
import { mkdir, rm, utimes, writeFile } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join, relative, sep } from 'node:path'
import { isInside } from '../team/files/confine.ts'
import { git, type GitOptions, type GitOutput } from './git.ts'

export const FILES_MAX = 100_000
const BYTES_MAX = 2 ** 30
const KEPT_DAYS = 30
const PRUNE_EVERY_MS = 7 * 86_400_000

export interface Entry {
  mode: string
  blob: string
}

export interface Difference {
  path: string
  before: Entry | null
  after: Entry | null
}

/** A git directory of Cohort's own whose work tree is someone's workspace. It reads no configuration but its own. */
export class ShadowRepository {
  /** Repositories inside the workspace, which git won't look into. */
  nested: string[] = []
  private readonly workspace: string
  private readonly dataRoot: string
  private readonly directory: string
  private prepared = false
  private tree: string | null = null

  constructor(dataRoot: string, workspace: string) {
    this.workspace = workspace
    this.dataRoot = dataRoot
    this.directory = join(dataRoot, 'snapshots', hash('sha256', workspace).slice(0, 24))
  }

  /** Stores what has changed since the last time, and gives the tree. Null if that is past the limits. */
  async take(): Promise<string | null> {
    if (!this.prepared) await this.prepare()
    const listing = await this.git(['ls-files', '-z', '--others', '--modified', '--exclude-standard'], {
      maxBuffer: FILES_MAX * 320,
    }).catch((error: NodeJS.ErrnoException) =>
      error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER' ? null : Promise.reject(error),
    )
    if (!listing) return null
    const { files = [], nested = [] } = Object.groupBy(listing.fields, (path) =>
      path.endsWith('/') ? 'nested' : 'files',
    )
    this.nested = nested
    if (
      files.length > FILES_MAX ||
      files.reduce((sum, path) => sum + sizeOf(join(this.workspace, path)), 0) > BYTES_MAX
    )
      return null
    if (files.length > 0) {
      this.tree = null
      await this.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
        input: `${files.join('\0')}\0`,
      })
    }
    const tree = (this.tree ??= (await this.git(['write-tree'])).text)
    // Pruning goes by age, and spares all that a recent tree refers to. The empty tree may have no file.
    await utimes(join(this.directory, 'objects', tree.slice(0, 2), tree.slice(2)), new Date(), new Date()).catch(
      () => {},
    )
    return tree
  }

  async differences(before: string, after: string): Promise<Difference[]> {
    if (before === after) return []
    const { fields } = await this.git(['diff-tree', '-r', '-z', '--no-renames', before, after])
    const entry = (mode = '', blob = ''): Entry | null => (mode === '000000' ? null : { mode, blob })
    return Array.from({ length: fields.length / 2 }, (_, index) => {
      const [oldMode, newMode, oldBlob, newBlob] = fields[2 * index]?.slice(1).split(' ') ?? []
      return { path: fields[2 * index + 1] ?? '', before: entry(oldMode, oldBlob), after: entry(newMode, newBlob) }
    })
  }

  /** The blobs that have at most `bytesMax` bytes. */
  async read(blobs: string[], bytesMax = BYTES_MAX): Promise<Map<string, Buffer>> {
    const contents = new Map<string, Buffer>()
    if (blobs.length === 0) return contents
    const { text } = await this.git(['cat-file', '--batch-check'], { input: blobs.join('\n') })
    const small = text
      .split('\n')
      .map((line) => line.split(' '))
      .filter(([, , size]) => Number(size) <= bytesMax)
    const { bytes } = await this.git(['cat-file', '--batch'], { input: small.map(([blob]) => blob).join('\n') })
    let offset = 0
    for (const [blob = '', , size] of small) {
      const start = bytes.indexOf('\n', offset) + 1
      contents.set(blob, bytes.subarray(start, start + Number(size)))
      offset = start + Number(size) + 1
    }
    return contents
  }

  async pruneIfDue(): Promise<void> {
    const stamp = join(this.directory, 'pruned')
    const last = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs
    if (last !== undefined && Date.now() - last < PRUNE_EVERY_MS) return
    await writeFile(stamp, '')
    if (last !== undefined) await this.git(['prune', `--expire=${KEPT_DAYS}.days.ago`])
  }

  private async prepare(): Promise<void> {
    await mkdir(join(this.directory, 'info'), { recursive: true })
    // One host has the data folder, so a lock found now is a killed process's.
    for (const lock of ['index.lock', 'config.lock', 'HEAD.lock']) await rm(join(this.directory, lock), { force: true })
    await this.git(['init', '--quiet', '--template='])
    // These outrank the workspace's own attributes: bytes are stored as they are, and no filter runs.
    await writeFile(join(this.directory, 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n')
    const own = relative(this.workspace, this.dataRoot)
      .replaceAll(sep, '/')
      .replace(/[\\*?[\] ]/g, '\\$&')
    await writeFile(
      join(this.directory, 'info', 'exclude'),
      isInside(this.workspace, this.dataRoot) ? `/${own || '*'}\n` : '',
    )
    this.prepared = true
  }

  private git(args: string[], options?: Partial<GitOptions>): Promise<GitOutput> {
    const env = {
      GIT_DIR: this.directory,
      GIT_WORK_TREE: this.workspace,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
    }
    return git(args, { cwd: this.workspace, env, ...options })
  }
}

/** A path whose folder has become a file can't be looked at, and is gone. */
function sizeOf(path: string): number {
  try {
    return lstatSync(path).size
  } catch {
    return 0
  }
}
