// Parts a work's changes into code and protected files, and builds the two mixtures that a verdict is run on.
import { posix } from 'node:path'
import type { ProtectedEdit } from '../../contract/proof.ts'
import type { FileSet, FileSets, PathChange, Sides } from '../file-sets/port.ts'
import { LINK_MODE } from '../file-sets/trees.ts'
import { isLock, onlyAdds } from './locks.ts'
import { blenderOf } from './manifests.ts'
import { isProtectedByName, matcherOf, shadowsRunner } from './patterns.ts'
import { filesRunBy } from './scripts.ts'

export interface Guard {
  /** The checks and the setup. */
  commands: string[]
  protect: string[]
}

export interface Mixtures {
  /** The result's code, with the protected files of the start. */
  knownTests: FileSet
  /** The code of the start, with the protected files of the result. */
  startCode: FileSet
  /** Changes and deletions come before additions. */
  protectedEdits: ProtectedEdit[]
  addedDependencies: string[]
}

type Part = 'code' | 'protected' | 'mixed' | 'lock'

export async function mixtures(fileSets: FileSets, sides: Sides, guard: Guard): Promise<Mixtures> {
  const { start, result } = sides
  const parts = await partsOf(fileSets, sides, guard)
  const knownTests = await mix(fileSets, start, result, parts)
  const startCode = await mix(fileSets, result, start, parts)
  const edits = await fileSets.compare(knownTests.files, result)
  return {
    knownTests: knownTests.files,
    startCode: startCode.files,
    protectedEdits: edits
      .map(({ path, change }) => ({ path, change }))
      .toSorted((a, b) => Number(a.change === 'added') - Number(b.change === 'added')),
    addedDependencies: knownTests.added,
  }
}

/** What each changed path is. Only the start and the human's settings decide that, since a member can edit the rest. */
export async function partsOf(fileSets: FileSets, { start, result }: Sides, guard: Guard): Promise<Map<string, Part>> {
  const changes = await fileSets.compare(start, result)
  const run = await filesRunBy(guard.commands, await fileSets.list(start), (path) =>
    path.startsWith('..') ? Promise.resolve(null) : textOf(fileSets, start, path),
  )
  const own = matcherOf(guard.protect)
  const released = matcherOf(guard.protect.flatMap((pattern) => (pattern.startsWith('!') ? pattern.slice(1) : [])))
  const partOf = ({ path, change, mode }: PathChange): Part => {
    if (own.ignores(path)) return 'protected'
    if (released.ignores(path)) return 'code'
    // A link can lead out of the copy, to files that the result doesn't hold.
    if (mode === LINK_MODE || run.has(path) || isProtectedByName(path) || (change === 'added' && shadowsRunner(path)))
      return 'protected'
    return isLock(path) ? 'lock' : blenderOf(path) ? 'mixed' : 'code'
  }
  const parts = new Map(changes.map((change) => [change.path, partOf(change)]))
  // Where a file and a folder have traded places, one can't be taken without the other.
  const traded = new Set(changes.flatMap(({ path }) => (parts.get(path) === 'code' ? [] : [path, ...foldersOf(path)])))
  for (const path of parts.keys()) {
    const clash = foldersOf(path).find((folder) => parts.has(folder) && traded.has(folder))
    if (clash !== undefined) parts.set(path, 'protected').set(clash, 'protected')
  }
  return parts
}

async function mix(
  fileSets: FileSets,
  base: FileSet,
  code: FileSet,
  parts: Map<string, Part>,
): Promise<{ files: FileSet; added: string[] }> {
  const pathsOf = (part: Part): string[] => [...parts.keys()].filter((path) => parts.get(path) === part)
  const textsOf = (path: string): Promise<[string | null, string | null]> =>
    Promise.all([textOf(fileSets, base, path), textOf(fileSets, code, path)])
  const taken = new Set(pathsOf('code'))
  const replaced: Record<string, string> = {}
  const added: string[] = []
  for (const path of pathsOf('mixed')) {
    const [before, after] = await textsOf(path)
    const blend = blenderOf(path)?.(before, after) ?? { text: before, added: [] }
    added.push(...blend.added)
    if (blend.text === after) taken.add(path)
    else if (blend.text !== before && blend.text !== null) replaced[path] = blend.text
  }
  for (const path of added.length > 0 ? pathsOf('lock') : []) {
    const [before, after] = await textsOf(path)
    // Go builds nothing without its sums, which can only confirm what go.mod names.
    if (after !== null && (path.endsWith('go.sum') || (before !== null && onlyAdds(before, after)))) taken.add(path)
  }
  return { files: await fileSets.mix(base, code, (path) => taken.has(path), replaced), added: [...new Set(added)] }
}

async function textOf(fileSets: FileSets, set: FileSet, path: string): Promise<string | null> {
  return (await fileSets.read(set, path))?.toString() ?? null
}

function foldersOf(path: string): string[] {
  const folder = posix.dirname(path)
  return folder === '.' ? [] : [folder, ...foldersOf(folder)]
}
