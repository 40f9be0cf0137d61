// Takes each path that a run changed from one of its versions to the other. Nothing goes of which no copy is kept.
import { hash } from 'node:crypto'
import {
  chmodSync,
  closeSync,
  fchmodSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { UndoReport } from '../../contract/undo.ts'
import type { Sorted } from './changes.ts'
import {
  ancestorsOf,
  childOf,
  createPacer,
  hasContent,
  isFolder,
  isLink,
  onDisk,
  parentOf,
  sameIdentity,
  sameStamp,
  sameVersion,
  shown,
  stampAt,
  toEntry,
  type Entry,
  type Stamp,
} from './entries.ts'
import { namesIn } from './folders.ts'
import { FILE_BYTES_MAX } from './look.ts'
import type { Change, SnapshotStore } from './store.ts'

/** Always the same, so that asking again after a crash clears it away. */
const TEMPORARY_NAME = '.cohort-undo.tmp'
const PERMISSIONS = 0o7777
/** A file's times come from a clock that lags by up to this much. */
const FILE_CLOCK_LAG_MS = 20

interface Step {
  path: string
  from: Entry | null
  to: Entry | null
}

/** `edited`: it has changed since. `stuck`: there is no copy, or the disk refuses. */
type Result = 'done' | 'edited' | 'stuck'

export interface Restoring {
  store: SnapshotStore
  workspace: string
  direction: 'undo' | 'redo'
  mode: 'preview' | 'apply'
  runId: string
  runCreatedAt: number
}

/** Each file is replaced in one step, and one that is already as wanted counts as done: so it can be run again. */
export async function restore(how: Restoring, { ordinary, repositories }: Sorted, unsure: Sorted): Promise<UndoReport> {
  const stepOf = ({ path, before, after }: Change): Step =>
    how.direction === 'undo' ? { path, from: after, to: before } : { path, from: before, to: after }
  const restorer = new Restorer(how, movedIn(how, ordinary))
  const { store, runId, direction, mode } = how
  const undone = store.undonePaths(runId)
  const wanted = ordinary.filter(({ path }) => direction === 'undo' || !undone || undone.has(path)).map(stepOf)
  // What the person has changed since is no part of the undo. A first attempt's share is.
  if (mode === 'apply' && direction === 'undo')
    store.setUndonePaths(runId, [...(undone ?? []), ...(await restorer.pending(wanted))])
  const results = await restorer.run(wanted)
  if (mode === 'apply' && direction === 'redo') store.setUndonePaths(runId, [])

  const report: UndoReport = { restored: [], deleted: [], left: [], lost: [], stuck: [], unsure: [], notes: [] }
  for (const [directory, ...inside] of repositories.values()) {
    // A git directory is never removed, so one that the run made needs no redo.
    if (!directory || (direction === 'redo' && !directory.before)) continue
    const comesBack = direction === 'undo' && isFolder(directory.before)
    results.set(stepOf(directory), comesBack ? await restorer.bringBack(directory, inside, report.notes) : 'stuck')
  }

  const nameIn = createNamer(ordinary)
  for (const [{ path, from, to }, result] of results) {
    const name = nameIn(path, from, to)
    if (name === null) continue
    const isRestored = to && (name.endsWith('/') || !isFolder(to))
    report[result !== 'done' ? 'left' : isRestored ? 'restored' : 'deleted'].push(name)
    if (result === 'stuck') report[to ? 'lost' : 'stuck'].push(name)
  }
  const doubtful =
    direction === 'undo'
      ? [...unsure.ordinary, ...unsure.repositories.values().flatMap((each) => each.slice(0, 1))]
      : []
  const nameOfDoubtful = createNamer(doubtful)
  report.unsure = doubtful.flatMap(({ path, before, after }) => nameOfDoubtful(path, before, after) ?? [])
  return { ...report, left: [...report.left, ...report.unsure] }
}

/** Names a path for the report. A folder that comes or goes is told by what is in it, and has no name of its own. */
function createNamer(changes: Change[]): (path: string, from: Entry | null, to: Entry | null) => string | null {
  const parents = new Set(changes.map(({ path }) => parentOf(path)))
  return (path, from, to) => {
    if ([from, to].some((side) => side && !isFolder(side))) return shown(path)
    return parents.has(path) && !(from && to) ? null : `${shown(path)}/`
  }
}

/** Files that are older than the run and that it brought from where no snapshot looks. They may be the only copy. */
function movedIn({ runCreatedAt, direction }: Restoring, changes: Change[]): Set<string> {
  const sources = new Set(changes.flatMap(({ before }) => (before?.chunks ? [before.ino, before.chunks.join()] : [])))
  const isMovedIn = ({ after }: Change): boolean =>
    !!after?.birthtimeMs &&
    after.birthtimeMs < runCreatedAt - FILE_CLOCK_LAG_MS &&
    !isFolder(after) &&
    !(after.ino && sources.has(after.ino)) &&
    !sources.has(after.chunks?.join() ?? '')
  return new Set(direction === 'undo' ? changes.filter(isMovedIn).map(({ path }) => path) : [])
}

class Restorer {
  private readonly how: Restoring
  private readonly irreplaceable: Set<string>
  /** What a preview pretends to have removed. */
  private readonly gone = new Set<string>()
  private readonly pace = createPacer()

  constructor(how: Restoring, irreplaceable: Set<string>) {
    this.how = how
    this.irreplaceable = irreplaceable
  }

  /** Removals go first and deepest first: they make way, also for a name that differs only in case. */
  async run(steps: Step[]): Promise<Map<Step, Result>> {
    const results = new Map(steps.map((step): [Step, Result] => [step, 'done']))
    const each = async (some: Step[], act: (step: Step) => Promise<Result>): Promise<void> => {
      for (const step of some) {
        if (results.get(step) === 'done') results.set(step, await act(step).catch((): Result => 'stuck'))
        await this.pace()
      }
    }
    await each(steps.filter(clearsFirst).toReversed(), (step) => this.remove(step))
    await each(steps, (step) => this.put(step))
    // A folder may not be writable once it has its mode.
    await each(steps.toReversed(), async ({ path, to }) => {
      if (to && isFolder(to) && this.how.mode === 'apply') chmodSync(this.at(path), to.mode & PERMISSIONS)
      return 'done'
    })
    return results
  }

  /** The paths that are still as the run left them. */
  async pending(steps: Step[]): Promise<string[]> {
    const paths: string[] = []
    for (const { path, from } of steps) {
      if (sameVersion(await this.inspect(path, from), from)) paths.push(path)
      await this.pace()
    }
    return paths
  }

  /** A git directory comes back whole or not at all. One that the run put in its place is moved aside. */
  async bringBack(directory: Change, inside: Change[], notes: Phrase[]): Promise<Result> {
    const { path } = directory
    const name = shown(path)
    const steps = [directory, ...inside].flatMap((each) =>
      each.before ? { path: each.path, from: null, to: each.before } : [],
    )
    if (steps.some(({ to }) => !to.chunks)) {
      notes.push(
        say(
          `The run removed the repository ${name}, which was too large to keep a copy of. Its commits and branches are lost, unless you have them elsewhere, such as on a remote.`,
          `这次运行删除了仓库 ${name}，它因过大而没有副本。除非别处（例如远程仓库）还有，否则其提交和分支已经丢失。`,
        ),
      )
      return 'stuck'
    }
    const successor = directory.successor ?? directory.after
    const now = await this.inspect(path, null)
    const aside = childOf(parentOf(path), `.cohort-kept-${hash('sha256', this.how.runId).slice(0, 8)}`)
    const makesWay = successor && now && sameIdentity(successor, now) && this.wayTo(`${aside}/run.git`) !== 'blocked'
    const rehearsal = new Restorer({ ...this.how, mode: 'preview' }, this.irreplaceable)
    if (makesWay) rehearsal.gone.add(path)
    const worst = (results: Map<Step, Result>): Result => results.values().find((each) => each !== 'done') ?? 'done'
    const foreseen = worst(await rehearsal.run(steps))
    if (foreseen !== 'done') {
      notes.push(
        say(
          `The repository that the run removed doesn't come back while another is at ${name}.`,
          `${name} 处现有另一个仓库，因此这次运行删除的仓库不会被还原。`,
        ),
      )
      return foreseen
    }
    if (makesWay) {
      const kept = `${shown(aside)}/run.git`
      notes.push(
        say(
          `The run replaced the repository ${name}. The earlier one comes back with its commits and branches, and the run's is kept in ${kept}.`,
          `这次运行替换了仓库 ${name}。原仓库连同提交和分支将被还原，这次运行的仓库保留在 ${kept}。`,
        ),
      )
    }
    if (this.how.mode === 'preview') return 'done'
    if (makesWay) {
      mkdirSync(this.at(aside), { recursive: true })
      if (!this.stampAt(`${aside}/.gitignore`)) writeFileSync(this.at(`${aside}/.gitignore`), '*\n', { flag: 'wx' })
      renameSync(this.at(path), this.at(`${aside}/run.git`))
    }
    return worst(await this.run(steps))
  }

  private async remove(step: Step): Promise<Result> {
    const { path, from, to } = step
    const now = await this.inspect(path, from)
    if (!now || sameVersion(now, to)) return now || !to ? 'done' : 'edited'
    if (!sameVersion(now, from)) return 'edited'
    if (!this.hasCopies(step)) return 'stuck'
    if (isFolder(now) && namesIn(this.how.workspace, path)?.some((name) => !this.gone.has(childOf(path, name))))
      return 'edited'
    if (this.how.mode === 'preview') this.gone.add(path)
    else if (isFolder(now)) rmdirSync(this.at(path))
    else unlinkSync(this.at(path))
    return 'done'
  }

  private async put(step: Step): Promise<Result> {
    const { path, to } = step
    if (!to) return 'done'
    const from = clearsFirst(step) ? null : step.from
    const now = await this.inspect(path, from)
    if (isFolder(to) && isFolder(now)) {
      if (!from && !to.chunks) return 'stuck'
      return sameVersion(now, to) || sameVersion(now, from) ? 'done' : 'edited'
    }
    if (sameVersion(now, to)) return 'done'
    if (!sameVersion(now, from) || this.wayTo(path) === 'blocked') return 'edited'
    if (!to.chunks || !this.hasCopies(step)) return 'stuck'
    if (this.how.mode === 'preview') return 'done'
    if (!now) mkdirSync(this.at(isFolder(to) ? path : parentOf(path)), { recursive: true })
    if (!isFolder(to)) await this.write(path, to, to.chunks)
    return 'done'
  }

  private hasCopies({ path, from, to }: Step): boolean {
    return from?.chunks !== null && to?.chunks !== null && !this.irreplaceable.has(path)
  }

  private async write(path: string, entry: Entry, chunks: string[]): Promise<void> {
    const temporary = this.at(childOf(parentOf(path), TEMPORARY_NAME))
    const content = this.how.store.contentOf(chunks)
    rmSync(temporary, { force: true })
    try {
      if (isLink(entry)) symlinkSync(Buffer.concat([...content]), temporary)
      else {
        const descriptor = openSync(temporary, 'wx', 0o600)
        try {
          for (const piece of content) {
            writeFileSync(descriptor, piece)
            await this.pace()
          }
          fchmodSync(descriptor, entry.mode & PERMISSIONS)
        } finally {
          closeSync(descriptor)
        }
      }
      renameSync(temporary, this.at(path))
    } catch (error) {
      rmSync(temporary, { force: true })
      throw error
    }
  }

  /** What is at a path now. Its content isn't read if its stamp shows that it is still `likely`. */
  private async inspect(path: string, likely: Entry | null): Promise<Entry | null> {
    const stamp = this.wayTo(path) === 'open' ? this.stampAt(path) : null
    if (!stamp) return null
    if (likely && !likely.racy && sameStamp(likely, stamp)) return likely
    return hasContent(stamp) && stamp.size <= FILE_BYTES_MAX
      ? this.how.store.read(this.how.workspace, path, stamp, 'compare')
      : toEntry(stamp, null, false)
  }

  /** A link among a path's folders blocks it: it could lead anywhere. */
  private wayTo(path: string): 'open' | 'missing' | 'blocked' {
    for (const folder of ancestorsOf(path)) {
      const stamp = this.stampAt(folder)
      if (!isFolder(stamp)) return stamp ? 'blocked' : 'missing'
    }
    return 'open'
  }

  private stampAt(path: string): Stamp | null {
    return this.gone.has(path) ? null : stampAt(this.how.workspace, path)
  }

  private at(path: string): string | Buffer {
    return onDisk(this.how.workspace, path)
  }
}

/** A file and a link replace each other in one step; a folder replaces neither. */
function clearsFirst({ from, to }: Step): boolean {
  return !!from && (!to || isFolder(from) !== isFolder(to))
}
