// What a run's recorded changes mean to the human.
import { isUtf8 } from 'node:buffer'
import { MIB } from '../../contract/fields.ts'
import { IGNORED_PREVIEW, previewOf } from '../../text/preview.ts'
import { childOf, createPacer, gitDirectoryOf, isFolder, nameOf, sameVersion, shown, type Entry } from './entries.ts'
import type { Edit, FileChange, Version } from './port.ts'
import type { Change, Snapshot, SnapshotStore } from './store.ts'

const TEXT_BYTES_MAX = 4 * MIB
/** Of all the previews of one run. Files beyond it are still listed. */
const PREVIEW_CHARACTERS_MAX = 32 * MIB

const GIT_SETTING = /^\/(?:modules\/.+\/)?(?:hooks(?:\/|$)|info\/(?:exclude|attributes)$|config(?:\.worktree)?$)/s

export interface Sorted {
  /** With git's hooks and configuration, and without its index, objects and branches. */
  ordinary: Change[]
  /** Git directories that came or went as a whole, by their path. */
  repositories: Map<string, Change[]>
}

export function sortChanges(changes: Change[]): Sorted {
  const whole = changes.filter(
    ({ path, before, after }) => nameOf(path) === '.git' && isFolder(before) !== isFolder(after),
  )
  const sorted: Sorted = { ordinary: [], repositories: new Map(whole.map(({ path }) => [path, []])) }
  for (const change of changes.filter(({ before, after, earlier }) => !earlier || !sameVersion(before, after))) {
    const directory = gitDirectoryOf(change.path) ?? change.path
    const repository = sorted.repositories.get(directory)
    if (repository) repository.push(change)
    else if (directory === change.path || GIT_SETTING.test(change.path.slice(directory.length)))
      sorted.ordinary.push(change)
  }
  return sorted
}

export function isUndoable({ ordinary, repositories }: Sorted): boolean {
  return (
    ordinary.some(({ before, after }) => before || after?.chunks) ||
    repositories.values().some(([directory]) => directory?.before)
  )
}

/** A file of which no copy is kept is left out, and so is a folder. */
export function toEdits(store: SnapshotStore, changes: Change[]): Edit[] {
  const versionOf = (entry: Entry | null): Version | null =>
    entry && {
      mode: entry.mode,
      size: entry.size,
      ignored: entry.ignored,
      read: () => Buffer.concat([...store.contentOf(entry.chunks ?? [])]),
    }
  return changes
    .filter(({ path }) => gitDirectoryOf(path) === undefined)
    .flatMap((change) => [...(change.earlier ?? []), change])
    .flatMap(({ path, ...sides }) => {
      const [before = null, after = null] = [sides.before, sides.after].map((side) => (isFolder(side) ? null : side))
      const isKnown = (before ?? after) && [before, after].every((side) => !side || side.chunks)
      return isKnown ? { path, before: versionOf(before), after: versionOf(after) } : []
    })
}

/** An ignored file's text is left out, also where the run copied or moved it to a new file. */
export async function describeFiles(
  store: SnapshotStore,
  changes: Change[],
  snapshot: Snapshot,
): Promise<FileChange[]> {
  const secrets = ignoredAtStart(changes, snapshot)
  const pace = createPacer()
  const files: FileChange[] = []
  let room = PREVIEW_CHARACTERS_MAX
  const textOf = (entry: Entry | null): string | null => {
    if (!entry) return ''
    if (!entry.chunks || entry.size > TEXT_BYTES_MAX || room < 0) return null
    const bytes = Buffer.concat([...store.contentOf(entry.chunks)])
    return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null
  }
  for (const { path, byCommand, ...sides } of changes) {
    const [before = null, after = null] = [sides.before, sides.after].map((side) => (isFolder(side) ? null : side))
    if (!before && !after) continue
    const ignored = Boolean(before?.ignored || after?.ignored)
    const isCopy = !before && secrets.has(after?.chunks?.join() ?? '')
    const preview = ignored || isCopy ? IGNORED_PREVIEW : previewOf(path, textOf(before), textOf(after))
    room -= preview.before.length + preview.after.length
    files.push({
      path: shown(path),
      change: before ? (after ? 'changed' : 'deleted') : 'added',
      byCommand,
      ignored,
      preview,
    })
    await pace()
  }
  return files
}

/** The contents that ignored files had before the run. What it built from other files is not among them. */
function ignoredAtStart(changes: Change[], { folders }: Snapshot): Set<string> {
  const entries = new Map<string, Entry | null>()
  for (const [folder, known] of folders)
    for (const [name, entry] of known) if (entry.ignored) entries.set(childOf(folder, name), entry)
  for (const { path, before } of changes) entries.set(path, before)
  return new Set(
    entries.values().flatMap((entry) => (entry?.ignored && entry.chunks?.length ? [entry.chunks.join()] : [])),
  )
}
