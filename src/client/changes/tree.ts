// Changed files as the rows of a tree.

export type TreeRow<File> = { name: string; depth: number } & ({ folder: string } | { file: File })

/** Folders before files, at every level, as the tree lists them. */
export function byPath({ path: one }: { path: string }, { path: other }: { path: string }): number {
  const [a, b] = [one.split('/'), other.split('/')]
  const at = a.findIndex((name, index) => name !== b[index])
  const foldersFirst = Number(at === a.length - 1) - Number(at === b.length - 1)
  return at < 0 ? a.length - b.length : foldersFirst || ((a[at] ?? '') < (b[at] ?? '') ? -1 : 1)
}

/** `files` are in the order of `byPath`. A folder that holds only one other shares its row. */
export function treeOf<File extends { path: string }>(
  files: File[],
  isClosed: (folder: string) => boolean,
  prefix = '',
  depth = 0,
): TreeRow<File>[] {
  const entries = Map.groupBy(files, ({ path }) => /^[^/]*\/?/.exec(path.slice(prefix.length))?.[0] ?? '')
  return [...entries].flatMap(([name, inside]): TreeRow<File>[] => {
    if (!name.endsWith('/')) return inside.map((file) => ({ name, depth, file }))
    const folder = sharedFolder(inside.map(({ path }) => path))
    const row = { name: folder.slice(prefix.length, -1), depth, folder }
    return isClosed(folder) ? [row] : [row, ...treeOf(inside, isClosed, folder, depth + 1)]
  })
}

function sharedFolder(paths: string[]): string {
  const [first = ''] = paths
  let end = first.lastIndexOf('/')
  while (end > 0 && !paths.every((path) => path.startsWith(first.slice(0, end + 1))))
    end = first.lastIndexOf('/', end - 1)
  return first.slice(0, end + 1)
}
