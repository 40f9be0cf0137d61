import { createQueues } from '../git.ts'
import { gitIn, idsOf, type Git } from '../repository.ts'
import { ancestorsOf, shown, toBytes } from '../snapshots/entries.ts'
import { rememberAnswers } from './answers.ts'
import { diffOf, patchesOf, wholePatchOf } from './diff.ts'
import { commitOfWorktree, withWorktrees } from './live.ts'
import type { FileSets, Sides } from './port.ts'
import { beginBranch, startOf, startRefOf } from '../starts.ts'
import { createStore } from './store.ts'
import {
  changesBetween,
  FILE_MODE,
  filesOf,
  LINK_MODE,
  SUBMODULE_MODE,
  treeWith,
  writeBlob,
  type Blob,
} from './trees.ts'

export function createFileSets(dataRoot: string): FileSets {
  const inTurn = createQueues()
  const about = rememberAnswers()
  return {
    ...createStore(dataRoot),
    list: async ({ repository, tree }) => [...(await filesOf(about(repository), tree)).keys()].map(shown),
    async read({ repository, tree }, path) {
      const run = about(repository)
      // A name that isn't text can only be found among all the others.
      const blob = [...(await filesOf(run, tree, path.includes('\\x') ? undefined : path))].find(
        ([name]) => shown(name) === path,
      )?.[1]
      if (!blob) return null
      if (blob.mode === SUBMODULE_MODE) return Buffer.from(`Subproject commit ${blob.id}\n`)
      return (await run(['cat-file', 'blob', blob.id])).bytes
    },
    async compare(a, b) {
      return (await changesBetween(about(a.repository), a.tree, b.tree)).map(({ path, before, after }) => ({
        path: shown(path),
        change: before ? (after ? 'changed' : 'deleted') : 'added',
        mode: after?.mode ?? null,
        isLink: before?.mode === LINK_MODE || after?.mode === LINK_MODE,
      }))
    },
    async mix({ repository, tree }, other, takes, replaced = {}) {
      const run = await gitIn(repository)
      const changes = await changesBetween(about(repository), tree, other.tree)
      const { taken = [], left = [] } = Object.groupBy(changes, ({ path }) => (takes(shown(path)) ? 'taken' : 'left'))
      const keptFiles = new Set(left.filter(({ before }) => before).map(({ path }) => path))
      const keptFolders = new Set(keptFiles.values().flatMap(ancestorsOf))
      const fits = (path: string): boolean =>
        !keptFolders.has(path) && !ancestorsOf(path).some((above) => keptFiles.has(above))
      const files = new Map<string, Blob | null>(
        taken.filter(({ path }) => fits(path)).map(({ path, after }) => [path, after]),
      )
      for (const [path, text] of Object.entries(replaced))
        files.set(toBytes(path), { mode: FILE_MODE, id: await writeBlob(run, text) })
      return { repository, tree: await treeWith(repository, tree, files) }
    },
    beginBranch: (repository, branch, from) =>
      inTurn(`${repository}\0${branch}`, async () => beginBranch(await gitIn(repository), branch, from)),
    diff: async ({ start, result }) => diffOf(about(start.repository), start.tree, result.tree),
    patches: async ({ start, result }) => patchesOf(about(start.repository), start.tree, result.tree),
    wholePatch: async ({ start, result }) => wholePatchOf(await gitIn(start.repository), start.tree, result.tree),
    async ofBranch(repository, branch, unmerged = []) {
      const run = await gitIn(repository)
      const [result, start] = await idsOf(run, `refs/heads/${branch}^{tree}`, `${startRefOf(branch)}^{tree}`)
      if (!result) return null
      if (start && unmerged.length === 0)
        return { start: { repository, tree: start }, result: { repository, tree: result } }
      return sidesOf(
        run,
        repository,
        await startOf(run, branch),
        await withWorktrees(run, `refs/heads/${branch}`, unmerged),
      )
    },
    async ofWorktree(repository, branch, path) {
      const commit = await commitOfWorktree(path)
      if (!commit) return null
      const run = await gitIn(repository)
      return sidesOf(run, repository, (await run(['merge-base', `refs/heads/${branch}`, commit])).text, commit)
    },
  }
}

async function sidesOf(run: Git, repository: string, ...commits: [string, string]): Promise<Sides> {
  const { text } = await run(['rev-parse', ...commits.map((commit) => `${commit}^{tree}`)])
  const [start = '', result = ''] = text.split('\n')
  return { start: { repository, tree: start }, result: { repository, tree: result } }
}
