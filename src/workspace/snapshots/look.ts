// One look at a workspace: what is there now, and how that differs from the last snapshot. No link is followed.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { refused } from '../../contract/errors.ts'
import { MIB } from '../../contract/fields.ts'
import {
  ancestorsOf,
  childOf,
  createPacer,
  hasContent,
  isFolder,
  nameOf,
  parentOf,
  sameIdentity,
  sameStamp,
  sameVersion,
  shown,
  toEntry,
  type Difference,
  type Entry,
  type Stamp,
} from './entries.ts'
import { GENERATED } from '../generated.ts'
import { entriesOf, isUnchanged, listFolder, namesIn, type Listing } from './folders.ts'
import type { FolderReader } from './reader.ts'
import type { Repositories } from './repositories.ts'
import type { Folder, Snapshot, SnapshotStore } from './store.ts'

export const FILE_BYTES_MAX = 100 * MIB
const IGNORED_FILE_BYTES_MAX = 16 * MIB
const IGNORED_FOLDER_MAX = { entries: 2000, bytes: 64 * MIB }
const WORKSPACE_MAX = { entries: 250_000, bytes: 2048 * MIB }
/** Below this, starting threads costs more than it saves. */
const THREADED_FROM_ENTRIES = 5000

export interface Tools {
  store: SnapshotStore
  reader: FolderReader
  repositories: Repositories
  dataRoot: string
}

export interface Sight {
  snapshot: Snapshot
  /** Only where both sides are known: what turns up in a folder that was never looked into isn't new. */
  differences: Difference[]
  /** The files that git tracks or would offer to add. */
  visible: Set<string>
  skipped: string[]
}

/** What an ignored folder's entries are: nothing special, part of a folder that was found small enough, or generated. */
type Area = 'project' | 'small' | 'generated'

interface Unread {
  path: string
  stamp: Stamp
  ignored: boolean
  /** Undefined where it isn't known. */
  before: Entry | null | undefined
}

/**
 * A `fresh` look decides anew what is covered and what is ignored. Any other keeps covering what was covered, and
 * keeps private what was private, so that a run can't change either by rewriting the ignore rules. A `quick` one
 * that finds no file changed ends there, with nothing `visible` or `skipped`.
 */
export type Manner = 'fresh' | 'thorough' | 'quick'

export function look(tools: Tools, workspace: string, last: Snapshot, manner: Manner): Promise<Sight> {
  return new Look(tools, workspace, last, manner === 'fresh').take(manner === 'quick')
}

class Look {
  private readonly tools: Tools
  private readonly workspace: string
  private readonly last: Snapshot
  private readonly fresh: boolean
  private readonly sight: Sight = {
    snapshot: { folders: new Map(), heads: new Map() },
    differences: [],
    visible: new Set(),
    skipped: [],
  }
  private readonly visibleFolders = new Set([''])
  private readonly unread: Unread[] = []
  private readonly pace = createPacer()
  private listings = new Map<string, Listing | null>()
  private readonly unchanged = new Set<string>()
  private entries = 0
  private keptBytes = 0

  constructor(tools: Tools, workspace: string, last: Snapshot, fresh: boolean) {
    this.tools = tools
    this.workspace = workspace
    this.last = last
    this.fresh = fresh
  }

  async take(quick: boolean): Promise<Sight> {
    const { folders, heads } = this.last
    const asked = quick ? Array.from(new Set(['', ...heads.keys()]), (root) => this.askHead(root)) : [this.askGit('')]
    await Promise.all([...asked, this.listKnownFolders()])
    if (quick && folders.size > 0 && this.unchanged.size === folders.size)
      return { ...this.sight, snapshot: { ...this.sight.snapshot, folders } }
    if (quick) await this.askGit('')
    const root = this.list('')
    if (!root) throw refused(`${this.workspace} can't be read.`, `无法读取 ${this.workspace}。`)
    await this.walk('', root, 'project', this.last.folders.has(''))
    await this.readContents()
    return this.sight
  }

  private async listKnownFolders(): Promise<void> {
    const { folders } = this.last
    if (folders.values().reduce((sum, folder) => sum + folder.size, 0) >= THREADED_FROM_ENTRIES)
      this.listings = await this.tools.reader.list(this.workspace, [...folders.keys()])
    for (const [folder, known] of this.fresh ? [] : folders) {
      const listing = this.list(folder)
      if (listing && isUnchanged(listing, known)) this.unchanged.add(folder)
      await this.pace()
    }
  }

  private list(folder: string): Listing | null {
    const listing = this.listings.get(folder) ?? listFolder(this.workspace, folder)
    this.listings.set(folder, listing)
    return listing
  }

  private async askHead(root: string): Promise<void> {
    if (this.sight.snapshot.heads.has(root)) return
    const head = await this.tools.repositories.headOf(join(this.workspace, shown(root)))
    if (head) this.sight.snapshot.heads.set(root, head)
  }

  private async askGit(root: string): Promise<void> {
    const folder = join(this.workspace, shown(root))
    // Git can't be started in a folder whose name isn't text, so all in it counts as ignored.
    if (!existsSync(folder)) return
    const [paths] = await Promise.all([this.tools.repositories.visibleIn(folder), this.askHead(root)])
    let neighbours = ''
    for (const listed of paths) {
      const path = childOf(root, listed.endsWith('/') ? listed.slice(0, -1) : listed)
      this.sight.visible.add(path)
      // Git sorts its paths, so most lie in the same folder as the one before.
      if (path.lastIndexOf('/') === neighbours.length && path.startsWith(neighbours)) continue
      neighbours = parentOf(path)
      for (const parent of ancestorsOf(path)) this.visibleFolders.add(parent)
    }
  }

  /** `complete`: whatever the last snapshot lacks here did not exist then. */
  private async walk(folder: string, listing: Listing, area: Area, complete: boolean): Promise<void> {
    const known = this.last.folders.get(folder)
    const unchanged = known && this.unchanged.has(folder)
    const found = unchanged ? [] : entriesOf(listing)
    if ((this.entries += unchanged ? known.size : found.length) > WORKSPACE_MAX.entries) {
      throw refused(
        `The workspace has over ${WORKSPACE_MAX.entries} files, not counting ignored dependency and build folders.`,
        `不计被忽略的依赖和构建目录，工作区仍有超过 ${WORKSPACE_MAX.entries} 个文件。`,
      )
    }
    this.sight.snapshot.folders.set(folder, known ?? new Map())
    // Of an unchanged folder, only the subfolders and the files without a copy need a visit.
    for (const [name, entry] of unchanged ? known : []) {
      if (entry.chunks && !isFolder(entry)) this.keptBytes += entry.size
      else found.push({ name, stamp: entry })
    }
    let met = 0
    for (const { name, stamp } of found) {
      const path = childOf(folder, name)
      const before = known?.get(name) ?? (complete ? null : undefined)
      if (before) met++
      if (isFolder(stamp)) await this.visitFolder(path, stamp, before, area)
      else this.visitFile(path, stamp, before, area)
    }
    if (known && !unchanged && met < known.size) {
      const names = new Set(found.map(({ name }) => name))
      for (const [name, before] of known) if (!names.has(name)) this.note(childOf(folder, name), before, null)
    }
    await this.pace()
  }

  private visitFile(path: string, stamp: Stamp, before: Unread['before'], area: Area): void {
    const wasPrivate = !this.fresh && !!before?.ignored && !isFolder(before)
    const visible = this.sight.visible.has(path)
    const ignored = !visible || wasPrivate
    if (before?.chunks && !before.racy && sameStamp(before, stamp)) {
      this.keptBytes += stamp.size
      if (before.ignored !== ignored) this.note(path, before, { ...before, ignored })
    } else if (hasContent(stamp) && (visible || area !== 'generated'))
      this.unread.push({ path, stamp, ignored, before })
    else this.note(path, before, toEntry(stamp, null, ignored))
  }

  private async visitFolder(path: string, stamp: Stamp, before: Unread['before'], outer: Area): Promise<void> {
    const isRepository = this.sight.visible.has(path) && namesIn(this.workspace, path)?.includes('.git')
    if (isRepository) await this.askGit(path)
    const wasOpen = isFolder(before) && before?.chunks !== null
    const stays = wasOpen && !this.fresh
    const ignored = !isRepository && !this.visibleFolders.has(path) && !(stays && !before?.ignored)
    const generated = outer === 'generated' || (GENERATED.has(nameOf(path)) && !/(?:^|\/)\.git\//.test(path))
    const isGitDirectory = nameOf(path) === '.git'

    let area: Area | null
    if (join(this.workspace, shown(path)) === this.tools.dataRoot) area = null
    else if (!ignored) area = generated ? 'generated' : 'project'
    else if (generated) area = namesIn(this.workspace, path)?.length === 0 ? 'generated' : null
    // Hooks and configuration are covered however much history lies beside them.
    else if (isGitDirectory) area = outer
    else area = stays || outer === 'small' || (await this.isSmall(path)) ? 'small' : null

    const listing = area && this.list(path)
    this.note(path, before, toEntry(stamp, listing ? [] : null, ignored))
    if (area && listing) await this.walk(path, listing, area, wasOpen || (before !== undefined && !isFolder(before)))
  }

  private async isSmall(root: string): Promise<boolean> {
    let { entries, bytes } = IGNORED_FOLDER_MAX
    const folders = [root]
    for (const folder of folders) {
      if ((entries -= namesIn(this.workspace, folder)?.length ?? 0) < 0) return false
      const listing = this.list(folder)
      for (const { name, stamp } of listing ? entriesOf(listing) : []) {
        if (!isFolder(stamp)) bytes -= stamp.size <= IGNORED_FILE_BYTES_MAX ? stamp.size : 0
        else if (!GENERATED.has(name)) folders.push(childOf(folder, name))
      }
      await this.pace()
    }
    return bytes >= 0
  }

  /** Smallest first, so that a few large files can't take the room of all the others. */
  private async readContents(): Promise<void> {
    for (const { path, stamp, ignored, before } of this.unread.toSorted((a, b) => a.stamp.size - b.stamp.size)) {
      const fits =
        stamp.size <= (ignored && !before?.chunks ? IGNORED_FILE_BYTES_MAX : FILE_BYTES_MAX) &&
        this.keptBytes + stamp.size <= WORKSPACE_MAX.bytes
      const entry = fits
        ? await this.tools.store.read(this.workspace, path, stamp, 'keep')
        : toEntry(stamp, null, false)
      if (entry.chunks) this.keptBytes += stamp.size
      else this.sight.skipped.push(path)
      this.note(path, before, { ...entry, ignored })
      await this.pace()
    }
  }

  /** Puts an entry into the new snapshot. A folder of the last one is copied before it is changed. */
  private note(path: string, before: Unread['before'], after: Entry | null): void {
    const same = before !== undefined && sameVersion(before, after)
    if (before !== undefined && !same) this.sight.differences.push({ path, before, after })
    if (isFolder(before) && !isFolder(after)) this.noteGone(path)
    if (same && before && after && isAsKnown(before, after)) return
    const { folders } = this.sight.snapshot
    const parent = parentOf(path)
    const current = folders.get(parent)
    const folder: Folder = current && current !== this.last.folders.get(parent) ? current : new Map(current)
    folders.set(parent, folder)
    if (after) folder.set(nameOf(path), after)
    else folder.delete(nameOf(path))
  }

  private noteGone(folder: string): void {
    for (const [name, before] of this.last.folders.get(folder) ?? []) {
      const path = childOf(folder, name)
      this.sight.differences.push({ path, before, after: null })
      this.noteGone(path)
    }
  }
}

/** Whether storing the same version again would add nothing. */
function isAsKnown(before: Entry, after: Entry): boolean {
  return (
    (isFolder(after) ? sameIdentity(before, after) : sameStamp(before, after)) &&
    before.ignored === after.ignored &&
    before.racy === after.racy &&
    !before.chunks === !after.chunks
  )
}
