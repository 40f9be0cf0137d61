// A repository that took the place of another between two looks. File by file, that would pass for ordinary git work.
import { join } from 'node:path'
import { childOf, gitDirectoryOf, parentOf, sameIdentity, shown, type Difference, type Entry } from './entries.ts'
import type { Sight } from './look.ts'
import type { Repositories } from './repositories.ts'
import { entryAt, type Snapshot } from './store.ts'

/** A look's differences in two stages: a git directory that was replaced goes whole in the first, and comes in the second. */
export async function inStages(
  repositories: Repositories,
  workspace: string,
  last: Snapshot,
  { snapshot, differences }: Sight,
): Promise<Difference[][]> {
  const first: Difference[][] = []
  const arrivals: Difference[] = []
  for (const [directory, inside] of Map.groupBy(differences, ({ path }) => gitDirectoryOf(path))) {
    if (directory !== undefined && (await isReplaced(directory, inside))) {
      const successor = entryAt(snapshot, directory)
      first.push(
        treeAt(last, directory).map(([path, before]) => ({
          path,
          before,
          after: null,
          ...(path === directory && { successor }),
        })),
      )
      for (const [path, after] of treeAt(snapshot, directory)) arrivals.push({ path, before: null, after })
    } else first.push(inside)
  }
  return [first.flat(), arrivals]

  async function isReplaced(directory: string, inside: Difference[]): Promise<boolean> {
    const [before, after] = [entryAt(last, directory), entryAt(snapshot, directory)]
    if (!before || !after || !last.folders.has(directory) || !snapshot.folders.has(directory)) return false
    if (entryAt(last, `${directory}/objects`) && !entryAt(snapshot, `${directory}/objects`)) return true
    // A new identity alone proves nothing: an overlay file system gives one at the first write.
    if (!sameIdentity(before, after) && inside.some((difference) => !difference.after)) return true
    const root = parentOf(directory)
    const [was, now] = [last.heads.get(root)?.commit, snapshot.heads.get(root)]
    return !!was && !!now && was !== now.commit && !(await repositories.hasCommit(join(workspace, shown(root)), was))
  }
}

function treeAt(snapshot: Snapshot, root: string): [string, Entry][] {
  const top = entryAt(snapshot, root)
  const tree: [string, Entry][] = top ? [[root, top]] : []
  for (const [folder] of tree)
    for (const [name, entry] of snapshot.folders.get(folder) ?? []) tree.push([childOf(folder, name), entry])
  return tree
}
