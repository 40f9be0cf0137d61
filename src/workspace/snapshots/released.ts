// Format version 1 kept a git directory per workspace, and two trees per run. They are read, and never written.
import { hash } from 'node:crypto'
import { constants, existsSync } from 'node:fs'
import { readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { SNAPSHOTS_KEPT_MS } from '../../contract/undo.ts'
import { git, type GitOutput } from '../git.ts'
import { hasContent, isFolder, isLink, stampAt, toEntry, type Difference, type Entry, type Stamp } from './entries.ts'
import type { SnapshotStore } from './store.ts'

const DIRECTORY_NAME = /^[0-9a-f]{24}$/
const UNKNOWN: Stamp = { mode: 0, size: 0, mtimeMs: 0, ctimeMs: 0, ino: 0, birthtimeMs: 0 }

/** What differs between a run's trees, with the contents put into the store. Null if the trees are gone. */
export async function differencesOfTrees(
  store: SnapshotStore,
  folder: string,
  workspace: string,
  trees: { before: string; after: string },
): Promise<Difference[] | null> {
  const directory = join(folder, hash('sha256', workspace).slice(0, 24))
  if (!existsSync(directory)) return null
  const ask = (args: string[], input?: string): Promise<GitOutput> =>
    git(args, { cwd: directory, env: { GIT_DIR: directory }, input, accept: [128] })
  const { status, bytes } = await ask(['diff-tree', '-r', '-t', '-z', '--no-renames', trees.before, trees.after])
  if (status !== 0) return null
  const rows = [...bytes.toString('latin1').matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
    ([, oldMode = '', newMode = '', oldId = '', newId = '', path = '']) => ({ path, oldMode, newMode, oldId, newId }),
  )
  const ids = rows.flatMap(({ oldId, newId }) => [oldId, newId])
  const contents = readBatch(store, (await ask(['cat-file', '--batch'], ids.join('\n'))).bytes)

  const differences = new Map<string, Difference>()
  for (const { path, oldMode, newMode, oldId, newId } of rows) {
    const present = stampAt(workspace, path)
    const entryOf = (gitMode: string, id: string): Entry | null => {
      const mode = Number.parseInt(gitMode, 8)
      if (mode === 0) return null
      const stamp = { ...UNKNOWN, birthtimeMs: present?.birthtimeMs ?? 0, mode: fullMode(mode, present) }
      return toEntry(stamp, isFolder(stamp) ? [] : (contents.get(id) ?? null), false)
    }
    // A file that became a folder has two rows.
    const other = differences.get(path)
    const before = entryOf(oldMode, oldId) ?? other?.before ?? null
    const after = entryOf(newMode, newId) ?? other?.after ?? null
    // The file that is there now is the one that a change replaces, whenever it was made.
    if (before && after) after.birthtimeMs = 0
    differences.set(path, { path, before, after })
  }
  return [...differences.values()]
}

function readBatch(store: SnapshotStore, output: Buffer): Map<string, string[]> {
  const contents = new Map<string, string[]>()
  for (let offset = 0; offset < output.length;) {
    const start = output.indexOf('\n', offset) + 1
    const [id = '', type, size] = output.toString('latin1', offset, start - 1).split(' ')
    if (type === 'blob') contents.set(id, store.keepContent(output.subarray(start, start + Number(size))))
    offset = size === undefined ? start : start + Number(size) + 1
  }
  return contents
}

/** Git knows only whether a file is executable. The rest is taken from what is there now. */
function fullMode(gitMode: number, present: Stamp | null): number {
  const stamp = { ...UNKNOWN, mode: gitMode }
  if (isFolder(stamp)) return present && isFolder(present) ? present.mode : constants.S_IFDIR | 0o755
  if (isLink(stamp)) return present && isLink(present) ? present.mode : constants.S_IFLNK | 0o777
  const mode = present && hasContent(present) && !isLink(present) ? present.mode : constants.S_IFREG | 0o644
  if ((mode & 0o100) === (gitMode & 0o100)) return mode
  return gitMode & 0o100 ? mode | ((mode & 0o444) >> 2) : mode & ~0o111
}

export async function pruneDirectories(folder: string, now: number): Promise<void> {
  for (const name of await readdir(folder)) {
    const directory = join(folder, name)
    if (DIRECTORY_NAME.test(name) && (await stat(directory)).mtimeMs < now - SNAPSHOTS_KEPT_MS)
      await rm(directory, { recursive: true, force: true })
  }
}
