// What a commit would hold, and what would become of the person's index and files. Nothing here changes either.
import { readdirSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join, relative, sep } from 'node:path'
import { refused, type CohortError } from '../../contract/errors.ts'
import { listed } from '../../text/clip.ts'
import { stillMarked } from '../conflicts.ts'
import type { FileSet } from '../file-sets/port.ts'
import { changesBetween, copyIndex, mergeTrees, setInIndex, toInput, type Merged } from '../file-sets/trees.ts'
import { gitIn, type Git } from '../repository.ts'
import { ancestorsOf, isFolder, shown, stampAt, toBytes } from '../snapshots/entries.ts'
import type { Checkout } from './checkout.ts'
import type { Changeset } from './port.ts'

/** From one tree to another. */
export type Move = [from: string, to: string]

export interface Plan {
  index: Move
  /** Null where the work's changes are on disk already. */
  files: Move | null
}

/** The checked-out commit, with the difference between the work's start and its result and nothing else. */
export async function treeToCommit(checkout: Checkout, changes: Changeset): Promise<Merged> {
  const { run, headTree } = checkout
  const [start, result] = await moveOf(checkout, changes)
  const merged = await mergeTrees(run, start, headTree, result)
  return { ...merged, conflicts: [...new Set([...merged.conflicts, ...(await stillMarked(run, start, result))])] }
}

async function moveOf(checkout: Checkout, changes: Changeset): Promise<Move> {
  return changes.branch === null ? bringIn(checkout, changes) : [changes.start.tree, changes.result.tree]
}

/** A shared folder's files are kept as they are on disk, so they go through the repository's filters as `git add` would have them. */
async function bringIn(checkout: Checkout, { start, result }: Changeset): Promise<Move> {
  const { prefix, gitDir, headTree, open, scratch } = checkout
  const changed = await changesBetween(await gitIn(start.repository), start.tree, result.tree)
  async function onHead({ repository, tree }: FileSet, side: 'before' | 'after'): Promise<string> {
    const folder = scratch()
    await mkdir(folder)
    const store = await gitIn(folder, { GIT_DIR: repository, GIT_WORK_TREE: folder, GIT_INDEX_FILE: scratch() })
    await store(['read-tree', `--prefix=${prefix}`, tree])
    await store(['checkout-index', '--all'])
    const run = await open({ GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: scratch() })
    const paths = (isThere: boolean): string[] =>
      changed.filter((change) => (change[side] !== null) === isThere).map(({ path }) => toBytes(prefix) + path)
    await run(['read-tree', headTree])
    await setInIndex(
      run,
      paths(false).map((path) => [path, null]),
    )
    await run(['update-index', '-z', '--add', '--replace', '--stdin'], { input: toInput(paths(true)) })
    return (await run(['write-tree'])).text
  }
  return Promise.all([onHead(start, 'before'), onHead(result, 'after')])
}

/** What the person has staged stays staged, and what they haven't stays unstaged. Refuses where that can't be. */
export async function planAround(checkout: Checkout, changes: Changeset, tree: string): Promise<Plan> {
  const { run, headTree } = checkout
  const staged = await treeOfIndex(checkout)
  const index = await mergeTrees(run, headTree, staged, tree)
  if (index.conflicts.length > 0) throw inTheWay(index.conflicts)
  if (changes.branch === null) return { index: [staged, index.tree], files: null }

  const changed = await changesBetween(run, headTree, tree)
  const disk = await readDisk(
    checkout,
    changed.map(({ path }) => path),
  )
  const files = await mergeTrees(run, headTree, disk.tree, tree)
  const blocked = [...files.conflicts, ...(await blockers(checkout, [disk.tree, files.tree]))]
  if (blocked.length > 0) throw inTheWay([...new Set(blocked)])
  await disk.moveTo(files.tree, '--dry-run')
  return { index: [staged, index.tree], files: [disk.tree, files.tree] }
}

export async function treeOfIndex(checkout: Checkout): Promise<string> {
  return (await (await withCopyOfIndex(checkout)).run(['write-tree'])).text
}

export async function withCopyOfIndex({ gitDir, open, scratch }: Checkout): Promise<{ run: Git; index: string }> {
  const index = scratch()
  await copyIndex(gitDir, index)
  return { index, run: await open({ GIT_INDEX_FILE: index }) }
}

interface Disk {
  /** The index, with the paths that were asked for as they are on disk. */
  tree: string
  /** Writes what differs. git refuses if one of those files has changed meanwhile. */
  moveTo(tree: string, ...flags: string[]): Promise<unknown>
}

export async function readDisk(checkout: Checkout, paths: string[]): Promise<Disk> {
  const { run } = await withCopyOfIndex(checkout)
  const isFile = (path: string): boolean =>
    ancestorsOf(path).every((above) => isFolder(stampAt(checkout.top, above))) && !isFolder(stampAt(checkout.top, path))
  const isAbsent = (path: string): boolean => stampAt(checkout.top, path) === null
  const flags = ['-z', '--add', '--remove', '--replace', '--ignore-skip-worktree-entries', '--stdin']
  await run(['update-index', ...flags], { input: toInput(paths.filter((path) => isFile(path) || isAbsent(path))) })
  const tree = (await run(['write-tree'])).text
  const move = ['read-tree', '-m', '-u', '--no-sparse-checkout', '--no-recurse-submodules']
  return { tree, moveTo: (to, ...more) => run([...move, ...more, tree, to]) }
}

/** git would remove an ignored file that stands where a folder is to go, or lies in a folder where a file is to go. */
async function blockers({ top, run }: Checkout, move: Move): Promise<string[]> {
  const changes = await changesBetween(run, ...move)
  const known = new Set(changes.filter(({ before }) => before).map(({ path }) => shown(path)))
  const found = changes
    .filter(({ before }) => !before)
    .flatMap(({ path }) => {
      const above = ancestorsOf(path).find((each) => stampAt(top, each) && !isFolder(stampAt(top, each)))
      if (above !== undefined || !isFolder(stampAt(top, path))) return above === undefined ? [] : [shown(above)]
      return readdirSync(join(top, shown(path)), { recursive: true, withFileTypes: true })
        .filter((entry) => !entry.isDirectory())
        .map(({ parentPath, name }) => relative(top, join(parentPath, name)).replaceAll(sep, '/'))
    })
  return found.filter((path) => !known.has(path))
}

function inTheWay(paths: string[]): CohortError {
  return refused(
    `Your uncommitted changes are in the way. Commit, stash or move them first: ${listed(paths)}`,
    `你有未提交的改动与结果重叠，请先提交、贮藏或移走：${listed(paths)}`,
  )
}
