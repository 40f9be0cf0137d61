// A conflict stands while its file has markers, so one that git can't mark is given some.
import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { indexOf, type Git, type Status } from './repository.ts'

/** In the worktree, since that is all its owner can write. */
export const VERSIONS_FOLDER = '.cohort-conflict'
const CONFLICT_MARKER = /^(?:<{7,}|>{7,}) /m
const UNMERGED = /U|AA|DD/
const SIDES = [
  { stage: 2, side: 'yours' },
  { stage: 3, side: 'theirs' },
]

export async function standingConflicts(status: Status, root: string): Promise<string[]> {
  const standing: string[] = []
  for (const { code, path } of status) {
    if (UNMERGED.test(code) && (await hasMarkers(join(root, path)))) standing.push(path)
  }
  return standing
}

/** The files to which a move onto a new base added markers that nobody has removed: in `result`, or else on disk. */
export async function stillMarked(run: Git, start: string, result?: string): Promise<string[]> {
  const search = ['-r', '-z', '--name-only', '--diff-filter=AM', '--pickaxe-regex', '-S^(<{7}|>{7}) [0-9a-f]{40}']
  const comparison = result ? ['diff-tree', start, result] : ['diff-index', '--ignore-submodules=all', start]
  return (await run([...comparison, ...search, '--'])).fields
}

/** Replaces each file that is binary, or deleted on one side, with a note. Either outcome then takes an act of the owner's. */
export async function markConflicts(run: Git, root: string): Promise<void> {
  const unmerged = (await indexOf(run, '--unmerged')).filter(({ stage, isSubmodule }) => stage > 1 && !isSubmodule)
  if (unmerged.length === 0) return
  await removeVersions(root)
  await mkdir(join(root, VERSIONS_FOLDER))
  await writeFile(join(root, VERSIONS_FOLDER, '.gitignore'), '*\n')
  for (const [path, entries] of Map.groupBy(unmerged, (entry) => entry.path)) {
    const versions: string[] = []
    for (const { stage, side } of SIDES) {
      const prefix = `${VERSIONS_FOLDER}/${side}/`
      const exists = entries.some((entry) => entry.stage === stage)
      if (exists) await run(['checkout-index', '--force', `--stage=${stage}`, `--prefix=${prefix}`, '--', path])
      versions.push(exists ? prefix + path : '(deleted)')
    }
    const file = join(root, path)
    if (await hasMarkers(file)) continue
    const note = [
      'This file could not be merged, so choose: copy one version over this note, write a new one, or delete it.',
      `${VERSIONS_FOLDER}/ is removed afterwards.`,
      `<<<<<<< yours\n${versions[0]}\n=======\n${versions[1]}\n>>>>>>> theirs\n`,
    ]
    // It may be a link, which must not be written through.
    await rm(file, { force: true })
    await mkdir(dirname(file), { recursive: true })
    await writeFile(file, note.join('\n'))
  }
}

export function removeVersions(root: string): Promise<void> {
  return rm(join(root, VERSIONS_FOLDER), { recursive: true, force: true })
}

async function hasMarkers(file: string): Promise<boolean> {
  const found = await lstat(file).catch(() => null)
  if (!found?.isFile()) return false
  const bytes = await readFile(file)
  return !bytes.includes(0) && CONFLICT_MARKER.test(bytes.toString('latin1'))
}
