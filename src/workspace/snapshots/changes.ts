// What a run's recorded changes mean to the human.
import { isUtf8 } from 'node:buffer'
import { MIB } from '../../contract/fields.ts'
import type { Preview } from '../../contract/progress.ts'
import { IGNORED_PREVIEW, previewOf } from '../../text/preview.ts'
import { createPacer, isFolder, nameOf, shown, type Entry } from './entries.ts'
import type { FileChange } from './port.ts'
import type { Change, Snapshot, SnapshotStore } from './store.ts'

const TEXT_BYTES_MAX = 4 * MIB
/** Of all the previews of one run. Files beyond it are still listed. */
const PREVIEW_CHARACTERS_MAX = 32 * MIB

const GIT_DIRECTORY = /^(?:.*?\/)?\.git(?=\/|$)/s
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
  for (const change of changes) {
    const directory = GIT_DIRECTORY.exec(change.path)?.[0] ?? change.path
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

/** An ignored file's text is left out, also where it is the content of another file, such as a copy. */
export async function describeFiles(
  store: SnapshotStore,
  changes: Change[],
  { folders }: Snapshot,
): Promise<FileChange[]> {
  const known = [...folders.values().flatMap((folder) => folder.values()), ...changes.map(({ before }) => before)]
  const secrets = new Set(known.flatMap((entry) => (entry?.ignored && entry.chunks?.join()) || []))
  const isPrivate = (entry: Entry | null): boolean =>
    !!entry && (entry.ignored || secrets.has(entry.chunks?.join() ?? ''))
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
    const preview: Preview =
      isPrivate(before) || isPrivate(after) ? IGNORED_PREVIEW : previewOf(path, textOf(before), textOf(after))
    room -= preview.before.length + preview.after.length
    files.push({ path: shown(path), change: before ? (after ? 'changed' : 'deleted') : 'added', byCommand, preview })
    await pace()
  }
  return files
}
