// Git rewrites files when the person switches back by hand, and so takes away uncommitted edits that the run committed.
import { hash } from 'node:crypto'
import { join } from 'node:path'
import { childOf, isFolder, sameVersion, shown, type Entry } from './entries.ts'
import type { Tools } from './look.ts'
import { entryAt, type Change, type HeadMove, type Snapshot } from './store.ts'

const SHA1_LENGTH = 40

async function filesOfSwitch(
  { repositories }: Tools,
  workspace: string,
  { root, before, after }: HeadMove,
): Promise<[path: string, blob: string | null][]> {
  if (!before.commit || !after.commit || (before.branch && before.branch === after.branch)) return []
  const files = await repositories.filesBetween(join(workspace, shown(root)), before.commit, after.commit)
  return files.map(([path, blob]) => [childOf(root, path), blob])
}

/** Keeps the files that a switch back would rewrite, and that none of the run's changes holds. */
export async function keepCarried(
  tools: Tools,
  workspace: string,
  runId: string,
  changes: Change[],
  snapshot: Snapshot,
): Promise<void> {
  const changed = new Set(changes.map(({ path }) => path))
  for (const move of tools.store.movesOf(runId) ?? []) {
    if (move.carried) continue
    const paths = (await filesOfSwitch(tools, workspace, move))
      .map(([path]) => path)
      .filter((path) => !changed.has(path))
    tools.store.creditMoves(runId, [{ ...move, carried: paths.map((path) => [path, entryAt(snapshot, path)]) }])
  }
}

/** The run's changes, where a file that is as git checks it out counts as the run's version of it. */
export async function afterSwitchBack(
  tools: Tools,
  workspace: string,
  move: HeadMove,
  changes: Change[],
  present: Snapshot,
): Promise<Change[]> {
  const byPath = new Map(changes.map((change) => [change.path, change]))
  const carried = new Map(move.carried)
  for (const [path, blob] of await filesOfSwitch(tools, workspace, move)) {
    const now = entryAt(present, path)
    const kept = carried.get(path)
    const change = kept === undefined ? byPath.get(path) : { path, before: kept, after: kept, byCommand: true }
    if (!change || isFolder(change.before) || sameVersion(change.before, now)) continue
    byPath.set(path, isBlob(tools, now, blob) ? { ...change, after: now } : change)
  }
  return [...byPath.values()].toSorted((a, b) => (a.path < b.path ? -1 : 1))
}

/** Git may have checked it out with Windows' line ends. */
function isBlob({ store }: Tools, entry: Entry | null, blob: string | null): boolean {
  if (!entry?.chunks || !blob) return !entry && !blob
  const content = Buffer.concat([...store.contentOf(entry.chunks)]).toString('latin1')
  const algorithm = blob.length === SHA1_LENGTH ? 'sha1' : 'sha256'
  return [content, content.replaceAll('\r\n', '\n')].some(
    (text) => hash(algorithm, Buffer.from(`blob ${text.length}\0${text}`, 'latin1')) === blob,
  )
}
