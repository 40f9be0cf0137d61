// One workspace's snapshots. Whatever a look finds is credited to the runs that watch, or else is the person's.
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isInside } from '../../paths/confine.ts'
import { realFolder } from '../../paths/folders.ts'
import {
  ancestorsOf,
  childOf,
  hasContent,
  isFolder,
  sameVersion,
  shown,
  stampAt,
  toBytes,
  toEntry,
  type Difference,
  type Entry,
} from './entries.ts'
import { FILE_BYTES_MAX, look, type Manner, type Sight, type Tools } from './look.ts'
import type { Scope } from './port.ts'
import { inStages } from './replaced.ts'
import { entryAt, type Snapshot, type Watch } from './store.ts'

/** Its methods are called one at a time. */
export class Ledger {
  /** As of the latest look. */
  skipped: string[] = []
  private readonly tools: Tools
  private readonly workspace: string
  private snapshot: Snapshot | undefined

  constructor(tools: Tools, workspace: string) {
    this.tools = tools
    this.workspace = workspace
  }

  async prepare(): Promise<void> {
    await this.look(this.watchers().size === 0 ? 'fresh' : 'thorough')
  }

  /** Null for a file outside the workspace. */
  async startWatch(runId: string, scope: Scope): Promise<number | null> {
    const { store } = this.tools
    // What a running command has done so far must be told apart from what the file tool is about to do.
    if (typeof scope === 'string' || this.watchers().size > 0) await this.look('quick')
    if (typeof scope === 'string') return store.addWatch(runId, this.workspace, scope)
    const real = realPath(scope.file)
    if (!isInside(this.workspace, real) || real === this.workspace) return null
    const path = toBytes(relative(this.workspace, real).replaceAll(sep, '/'))
    return store.addWatch(runId, this.workspace, await this.inspect([...ancestorsOf(path), path]))
  }

  /** The watches end even if the last look fails, or the person's later edits would be credited to them. */
  async endWatches(matches: (watch: Watch) => boolean): Promise<void> {
    const { store } = this.tools
    const ending = store.watchesOf(this.workspace).filter(matches)
    try {
      for (const { runId, scope } of ending) {
        const differences = typeof scope === 'string' ? [] : await this.differencesFrom(scope)
        store.transact(() => store.credit(runId, differences, 'tool'))
      }
      // A change is likely now, so git is asked while the folders are listed.
      if (ending.length > 0 && this.watchers().size > 0) await this.look('thorough')
    } finally {
      for (const { id } of ending) store.removeWatch(id)
    }
  }

  async fingerprint(parts: string[][]): Promise<{ tree: string; parts: string[] }> {
    const { snapshot, visible } = await this.look('thorough')
    const digest = createHash('sha256')
    for (const folder of [...snapshot.folders.keys()].toSorted()) {
      const lines = [...(snapshot.folders.get(folder) ?? [])].flatMap(([name, entry]) => {
        const path = childOf(folder, name)
        return visible.has(path) ? lineOf(path, entry) : []
      })
      digest.update(lines.toSorted().join(''))
    }
    const ofPart = (paths: string[]): string => {
      const lines = paths.map(toBytes).map((path) => lineOf(path, entryAt(snapshot, path)))
      return createHash('sha256').update(lines.join('')).digest('hex')
    }
    return { tree: digest.digest('hex'), parts: parts.map(ofPart) }
  }

  async present(): Promise<Snapshot> {
    return (await this.look('quick')).snapshot
  }

  /** The runs that watch the whole workspace. A command counts for more than jobs. */
  private watchers(): Map<string, 'command' | 'jobs'> {
    const watchers = new Map<string, 'command' | 'jobs'>()
    for (const { runId, scope } of this.tools.store.watchesOf(this.workspace))
      if (typeof scope === 'string' && watchers.get(runId) !== 'command') watchers.set(runId, scope)
    return watchers
  }

  private async look(manner: Manner): Promise<Sight> {
    const { store } = this.tools
    const last = await this.last()
    const sight = await look(this.tools, this.workspace, last, manner)
    const moves = [...sight.snapshot.heads].flatMap(([root, after]) => {
      const before = last.heads.get(root)
      const index = childOf(root, '.git/index')
      return before?.gitDirectory === after.gitDirectory && !isDeepStrictEqual(before, after)
        ? {
            root,
            before: { ...before, index: entryAt(last, index) },
            after: { ...after, index: entryAt(sight.snapshot, index) },
          }
        : []
    })
    const watchers = this.watchers()
    const stages = watchers.size > 0 ? await inStages(this.tools.repositories, this.workspace, last, sight) : []
    store.transact(() => {
      store.save(this.workspace, last, sight.snapshot)
      for (const [runId, by] of watchers) {
        for (const differences of stages) store.credit(runId, differences, by)
        if (by === 'command') store.creditMoves(runId, moves)
      }
    })
    this.snapshot = sight.snapshot
    if (sight.snapshot.folders !== last.folders)
      this.skipped = sight.skipped.filter((path) => !path.split('/').includes('.git')).map(shown)
    return sight
  }

  async last(): Promise<Snapshot> {
    return (this.snapshot ??= await this.tools.store.load(this.workspace))
  }

  /** Each path lies in the one before it. A file tool's file is covered wherever in the workspace it is. */
  private async inspect(paths: string[]): Promise<[string, Entry | null][]> {
    const found: [string, Entry | null][] = []
    for (const path of paths) {
      const stamp = found.every(([, entry]) => isFolder(entry)) ? stampAt(this.workspace, path) : null
      if (stamp && hasContent(stamp) && stamp.size <= FILE_BYTES_MAX)
        found.push([path, await this.tools.store.read(this.workspace, path, stamp, 'keep')])
      else found.push([path, stamp && toEntry(stamp, isFolder(stamp) ? [] : null, false)])
    }
    return found
  }

  private async differencesFrom(file: [string, Entry | null][]): Promise<Difference[]> {
    const now = new Map(await this.inspect(file.map(([path]) => path)))
    const differences: Difference[] = []
    for (const [path, before] of file) {
      const after = now.get(path) ?? null
      if (sameVersion(before, after)) continue
      const ignored = !isFolder(after) && (await this.isPrivate(path))
      differences.push({ path, before: before && { ...before, ignored }, after: after && { ...after, ignored } })
    }
    return differences
  }

  private async isPrivate(path: string): Promise<boolean> {
    const known = entryAt(await this.last(), path)
    if (known?.ignored && !isFolder(known)) return true
    return this.tools.repositories.isIgnored(this.workspace, join(this.workspace, shown(path)))
  }
}

/** Where a write to `file` lands, though the file and its folders may not exist yet. */
function realPath(file: string): string {
  return existsSync(file) || dirname(file) === file ? realFolder(file) : join(realPath(dirname(file)), basename(file))
}

function lineOf(path: string, entry: ReturnType<typeof entryAt>): string {
  if (!entry || isFolder(entry)) return ''
  return `${path}\0${entry.mode} ${entry.chunks?.join() ?? `${entry.size} ${entry.mtimeMs}`}\0`
}
