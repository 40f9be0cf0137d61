// Keeps a folder's rows in step with the disk. It walks and watches by bytes, which libraries for this don't (see names.ts).
import { watch, type FSWatcher, type Stats } from 'node:fs'
import { lstat, readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import pLimit from 'p-limit'
import { messageOf } from '../contract/errors.ts'
import type { Documents } from './documents.ts'
import { Exclusions } from './exclusions.ts'
import { inFolder, nameOf } from './names.ts'
import { contentOf, isPlainText } from './texts.ts'

/** Searches don't wait for a change to a text of this size, such as a log: it is taken up a little later. */
const LARGE_BYTES = 256 * 1024
const LATER_MS = 1500
/** Large texts that never stop changing get one part in this many of the thread's time. */
const REST_FACTOR = 5
/** A folder that nobody has searched for this long is let go. The next search looks at what has changed. */
const UNUSED_MS = 300_000

/** `path` is as a model sees it, relative to the folder. */
interface Entry {
  path: string
  location: Buffer
}

/** The result waits until the changes seen so far are indexed, and gives what is wrong with the whole folder. */
export function watchFolder(documents: Documents, folder: string, closed: string[]): () => Promise<string | null> {
  const inTurn = pLimit(1)
  let current: Watch | undefined
  const release = async (): Promise<void> => {
    await current?.close()
    current = undefined
  }
  const unused = setTimeout(() => void inTurn(release), UNUSED_MS).unref()
  return () =>
    inTurn(async () => {
      // New rules can hide or uncover anything, and some are outside the folder, where nothing watches.
      if (current?.exclusions.isOutdated || (await current?.isReplaced())) await release()
      current ??= new Watch(documents, folder, await Exclusions.of(folder, closed))
      return current.caughtUp().finally(() => unused.refresh())
    })
}

class Watch {
  readonly exclusions: Exclusions
  private readonly documents: Documents
  private readonly folder: string
  private readonly queue = pLimit(1)
  private readonly queued = new Set<string>()
  private readonly laterQueue = pLimit(1)
  private readonly later = new Map<string, NodeJS.Timeout>()
  private readonly watchers = new Map<string, { watcher: FSWatcher | undefined; identity: string }>()
  private problem: string | null
  private laterMs = LATER_MS
  private isClosed = false

  constructor(documents: Documents, folder: string, exclusions: Exclusions) {
    this.documents = documents
    this.folder = folder
    this.exclusions = exclusions
    this.problem = exclusions.has(folder, true) ? 'the whole folder is ignored by its repository, or private.' : null
    this.notice({ path: '', location: Buffer.from(folder) })
  }

  caughtUp(): Promise<string | null> {
    return this.queue(() => this.problem)
  }

  /** Nothing watches the folder's own name. */
  async isReplaced(): Promise<boolean> {
    const stats = await lstat(this.folder).catch(() => null)
    return !stats || this.watchers.get('')?.identity !== identityOf(stats)
  }

  async close(): Promise<void> {
    this.isClosed = true
    await Promise.all([this.queue(() => {}), this.laterQueue(() => {})])
    for (const timer of this.later.values()) clearTimeout(timer)
    this.unwatch('')
  }

  /** What vanishes while it is looked at is no problem: its folder reports that. */
  private readonly fail = (error: unknown): void => {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') this.problem = messageOf(error)
  }

  private notice(entry: Entry): void {
    if (this.queued.has(entry.path)) return
    this.queued.add(entry.path)
    this.queue(async () => {
      this.queued.delete(entry.path)
      await this.look(entry, true)
    }).catch(this.fail)
  }

  private async look(entry: Entry, canWait = false): Promise<void> {
    const { path } = entry
    const stats = await this.statOf(entry)
    if (this.isClosed) return
    if (stats?.isDirectory()) return this.walk(entry, stats)
    if (this.watchers.has(path)) {
      this.unwatch(path)
      this.dropUnder(path, () => true)
    }
    if (!stats?.isFile()) return this.record(path, null)
    if (canWait && stats.size > LARGE_BYTES && isPlainText(path) && this.rowOf(path)) this.putOff(entry)
    else await this.refresh(entry, stats)
  }

  private async statOf({ path, location }: Entry): Promise<Stats | null> {
    const stats = await lstat(location).catch(() => null)
    const isExcluded = path !== '' && this.exclusions.has(join(this.folder, path), stats?.isDirectory())
    return isExcluded ? null : stats
  }

  private async walk({ path, location }: Entry, stats: Stats): Promise<void> {
    const identity = identityOf(stats)
    if (this.watchers.get(path)?.identity === identity) return
    const child = (name: Buffer): Entry => ({
      path: posix.join(path, nameOf(name)),
      location: inFolder(location, name),
    })
    this.record(path, null)
    if (this.watchers.has(path)) this.unwatch(path)
    let watcher: FSWatcher | undefined
    try {
      watcher = watch(
        location,
        { encoding: 'buffer', persistent: false },
        (_, name) => name && this.notice(child(name)),
      )
      watcher.on('error', this.fail)
    } catch (error) {
      this.fail(error)
    }
    this.watchers.set(path, { watcher, identity })
    const children = (await readdir(location, 'buffer').catch((error: unknown) => this.fail(error) ?? [])).map(child)
    for (const each of children) await this.look(each)
    // What was deleted or came to be ignored while nothing watched.
    const present = new Set(children.map((each) => each.path))
    const depth = path === '' ? 1 : path.split('/').length + 1
    if (this.isClosed) return
    this.dropUnder(path, (file) => {
      const top = file.split('/', depth).join('/')
      return !(top === file ? present : this.watchers).has(top)
    })
  }

  private unwatch(path: string): void {
    for (const [other, { watcher }] of this.watchers) {
      if (path !== '' && other !== path && !other.startsWith(`${path}/`)) continue
      watcher?.close()
      this.watchers.delete(other)
    }
  }

  private dropUnder(path: string, isGone: (file: string) => boolean): void {
    const prefix = path && `${path}/`
    const sql = 'SELECT path FROM files WHERE folder = ? AND path BETWEEN ? AND ?'
    for (const file of this.documents.db.all<{ path: string }>(sql, this.folder, prefix, `${prefix}\u{10ffff}`))
      if (isGone(file.path)) this.record(file.path, null)
  }

  private putOff(entry: Entry): void {
    if (this.later.has(entry.path)) return
    const takeUp = async (): Promise<void> => {
      this.later.delete(entry.path)
      const start = performance.now()
      const stats = await this.statOf(entry)
      if (this.isClosed || !stats?.isFile()) return
      await this.refresh(entry, stats)
      this.laterMs = Math.max(LATER_MS, (performance.now() - start) * REST_FACTOR)
      // It may have been deleted or replaced meanwhile.
      if (this.rowOf(entry.path)?.stamp !== stampOf(await this.statOf(entry))) this.notice(entry)
    }
    this.later.set(entry.path, setTimeout(() => void this.laterQueue(takeUp).catch(this.fail), this.laterMs).unref())
  }

  private rowOf(path: string): { stamp: string; document: string | null } | undefined {
    return this.documents.db.get('SELECT stamp, document FROM files WHERE folder = ? AND path = ?', this.folder, path)
  }

  /** A file that fails is tried again only once it has changed. */
  private async refresh({ path, location }: Entry, stats: Stats): Promise<void> {
    const stamp = stampOf(stats)
    const known = this.rowOf(path)
    if (known?.stamp === stamp) return
    try {
      const content = await contentOf(location, path)
      await this.documents.index(content, known?.document)
      const warning = this.documents.warningOf(content.id)
      this.record(path, { stamp, document: content.id, error: warning && `"${path}": ${warning.en}` })
    } catch (error) {
      this.record(path, { stamp, document: null, error: messageOf(error) })
    }
  }

  private record(path: string, row: { stamp: string; document: string | null; error: string | null } | null): void {
    const { db } = this.documents
    const known = this.rowOf(path)
    if (!known && !row) return
    db.transact(() => {
      db.run('DELETE FROM files WHERE folder = ? AND path = ?', this.folder, path)
      if (row) db.run('INSERT INTO files VALUES (?, ?, ?, ?, ?)', this.folder, path, row.stamp, row.document, row.error)
      if (known?.document) this.documents.dropIfUnused(known.document)
    })
  }
}

function stampOf(stats: Stats | null): string {
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : ''
}

/** A folder that is deleted and made again often gets the same number. */
function identityOf({ ino, birthtimeMs }: Stats): string {
  return `${ino} ${birthtimeMs}`
}
