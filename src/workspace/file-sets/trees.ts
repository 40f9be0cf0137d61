// Reads and builds git trees. Paths hold one character per byte of the name, until they are `shown`.
import { existsSync } from 'node:fs'
import { cp, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { commitOf, gitIn, type Git } from '../repository.ts'

export interface Blob {
  mode: string
  id: string
}

export interface TreeChange {
  path: string
  before: Blob | null
  after: Blob | null
}

export const FILE_MODE = '100644'
export const EXECUTABLE_MODE = '100755'
export const LINK_MODE = '120000'
export const SUBMODULE_MODE = '160000'

export async function filesOf(run: Git, tree: string, only?: string): Promise<Map<string, Blob>> {
  const { bytes } = await run([
    'ls-tree',
    '-r',
    '-z',
    '--full-tree',
    tree,
    '--',
    ...(only ? [`:(literal)${only}`] : []),
  ])
  const rows = bytes.toString('latin1').matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)
  return new Map(rows.map(([, mode = '', id = '', path = '']) => [path, { mode, id }]))
}

export async function changesBetween(run: Git, before: string, after: string): Promise<TreeChange[]> {
  const { bytes } = await run(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', before, after])
  const rows = bytes.toString('latin1').matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)
  return Array.from(rows, ([, oldMode = '', newMode = '', oldId = '', newId = '', path = '']) => ({
    path,
    before: Number(oldMode) === 0 ? null : { mode: oldMode, id: oldId },
    after: Number(newMode) === 0 ? null : { mode: newMode, id: newId },
  }))
}

export async function writeBlob(run: Git, content: string | Buffer): Promise<string> {
  return (await run(['hash-object', '-w', '--no-filters', '--stdin'], { input: content })).text
}

/** The tree `base`, or an empty one, with these paths set or removed. */
export function treeWith(
  repository: string,
  base: string | null,
  files: Iterable<readonly [path: string, blob: Blob | null]>,
): Promise<string> {
  return withScratch(async (folder) => {
    const run = await gitIn(repository, { GIT_INDEX_FILE: join(folder, 'index') })
    if (base !== null) await run(['read-tree', base])
    await setInIndex(run, base === null ? [...files].filter(([, blob]) => blob) : files)
    return (await run(['write-tree'])).text
  })
}

/** Removals go first, so that a file can take the place of a folder. */
export async function setInIndex(run: Git, files: Iterable<readonly [string, Blob | null]>): Promise<void> {
  const all = [...files]
  if (all.length === 0) return
  const anyId = all.find(([, blob]) => blob)?.[1]?.id ?? (await run(['hash-object', '--stdin'])).text
  const none = '0'.repeat(anyId.length)
  const lines = all
    .toSorted(([, a], [, b]) => Number(a !== null) - Number(b !== null))
    .map(([path, blob]) => `${blob?.mode ?? 0} ${blob?.id ?? none}\t${path}\0`)
  await run(['update-index', '-z', '--index-info'], { input: Buffer.from(lines.join(''), 'latin1') })
}

/** With its time, by which git knows the entries that it can't trust. A repository may have no index yet. */
export async function copyIndex(gitDir: string, copy: string): Promise<void> {
  const index = join(gitDir, 'index')
  if (existsSync(index)) await cp(index, copy, { preserveTimestamps: true })
}

export function toInput(paths: Iterable<string>): Buffer {
  return Buffer.from([...paths].join('\0'), 'latin1')
}

export interface Merged {
  /** A text file that conflicts has markers, and any other is as in `ours`. */
  tree: string
  conflicts: string[]
}

/** git before 2.40 takes no base but a common ancestor, so it is given one. */
export async function mergeTrees(run: Git, base: string, ours: string, theirs: string): Promise<Merged> {
  if (base === ours) return { tree: theirs, conflicts: [] }
  if (base === theirs || ours === theirs) return { tree: ours, conflicts: [] }
  const root = await commitOf(run, base, [], 'Base')
  return mergeCommits(
    run,
    ...(await Promise.all([commitOf(run, ours, [root], 'Ours'), commitOf(run, theirs, [root], 'Theirs')])),
  )
}

export async function mergeCommits(run: Git, ours: string, theirs: string): Promise<Merged> {
  const flags = ['-z', '--write-tree', '--name-only', '--no-messages', '--allow-unrelated-histories']
  const { status, fields } = await run(['merge-tree', ...flags, ours, theirs], { accept: [1] })
  const [tree = '', ...conflicts] = fields
  // A folder that one side split in two conflicts with no file to name.
  return { tree, conflicts: status !== 0 && conflicts.length === 0 ? ['.'] : conflicts }
}

export async function withScratch<Value>(task: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = await mkdtemp(join(tmpdir(), 'cohort-git-'))
  try {
    return await task(folder)
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 5 })
  }
}
