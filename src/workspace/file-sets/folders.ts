// Takes the files of a shared folder into Cohort's own store.
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { gitIn } from '../repository.ts'
import { ancestorsOf, childOf, createPacer, hasContent, isFolder, shown, stampAt } from '../snapshots/entries.ts'
import { FILE_BYTES_MAX } from '../snapshots/look.ts'
import type { Repositories } from '../snapshots/repositories.ts'
import { toInput } from './trees.ts'

/** What git tracks or would offer to add, in inner repositories too. */
export async function visibleFiles(repositories: Repositories, workspace: string, root = ''): Promise<string[]> {
  const pace = createPacer()
  const files: string[][] = []
  for (const listed of await repositories.visibleIn(join(workspace, shown(root)))) {
    const path = childOf(root, listed.replace(/\/$/, ''))
    const isRepository = isFolder(stampAt(workspace, path)) && existsSync(join(workspace, shown(path), '.git'))
    files.push(isRepository ? await visibleFiles(repositories, workspace, path) : [path])
    await pace()
  }
  return files.flat()
}

/** Each folder has an index of its own, so that only what has changed is read again. One call at a time. */
export async function treeOfFolder(store: string, folder: string, paths: Set<string>): Promise<string> {
  const name = hash('sha256', folder).slice(0, 32)
  const index = join(store, `index-${name}`)
  await rm(`${index}.lock`, { force: true })
  const run = await gitIn(folder, { GIT_DIR: store, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index })
  const wanted = await filesAmong(folder, paths)
  const known = (await run(['ls-files', '-z'])).bytes.toString('latin1').split('\0').slice(0, -1)
  const update = (files: string[], ...flags: string[]): Promise<unknown> =>
    run(['update-index', '-z', ...flags, '--stdin'], { input: toInput(files) })
  await update([...new Set(known).difference(wanted)], '--force-remove')
  await update([...wanted], '--add', '--remove', '--replace')
  const tree = (await run(['write-tree'])).text
  // What the index names must outlast a pruning.
  await run(['update-ref', `refs/folders/${name}`, tree])
  return tree
}

async function filesAmong(folder: string, paths: Set<string>): Promise<Set<string>> {
  const pace = createPacer()
  const parents = new Set(paths.values().flatMap(ancestorsOf))
  const real = new Set(parents.values().filter((parent) => isFolder(stampAt(folder, parent))))
  const files = new Set<string>()
  for (const path of paths) {
    const stamp = ancestorsOf(path).every((parent) => real.has(parent)) && stampAt(folder, path)
    if (stamp && hasContent(stamp) && stamp.size <= FILE_BYTES_MAX) files.add(path)
    await pace()
  }
  return files
}
