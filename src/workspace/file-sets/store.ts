// Cohort's own git repository, for the files of works in shared folders.
import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { LRUCache } from 'lru-cache'
import writeFileAtomic from 'write-file-atomic'
import { createQueues, git } from '../git.ts'
import { gitIn, type Git } from '../repository.ts'
import { Repositories } from '../snapshots/repositories.ts'
import { netChanges } from './edits.ts'
import { treeOfFolder, visibleFiles } from './folders.ts'
import type { FileSets, Sides } from './port.ts'
import { changesBetween, treeWith, type TreeChange } from './trees.ts'

/** Files are kept byte for byte, whatever the folder's own attributes say. */
const ATTRIBUTES = '* -text -filter -ident -working-tree-encoding\n'
const PRUNE_EVERY_MS = 86_400_000
const EDITS_IN_MEMORY = 8

type OfFolders = Pick<FileSets, 'beginFolder' | 'originOf' | 'ofEdits' | 'lastOfEdits' | 'withFolder'>

export function createStore(dataRoot: string): OfFolders {
  const repository = join(dataRoot, 'file-sets.git')
  const repositories = new Repositories(join(dataRoot, 'snapshots'))
  const inTurn = createQueues()
  const pathsOf = (workId: string): string => join(repository, 'works', workId)
  const toSides = (start: string, result: string): Sides => ({
    start: { repository, tree: start },
    result: { repository, tree: result },
  })
  /** What the references of each key are at. */
  const latest = new LRUCache<string, { changes: TreeChange[]; sides: Sides }>({ max: EDITS_IN_MEMORY })
  let prunedAt = Date.now()

  function using<Value>(task: (run: Git) => Promise<Value>): Promise<Value> {
    return inTurn(repository, async () => {
      if (!existsSync(join(repository, 'works'))) await create(repository).then(() => latest.clear())
      const run = await gitIn(repository, { GIT_DIR: repository })
      if (Date.now() - prunedAt > PRUNE_EVERY_MS) {
        prunedAt = Date.now()
        await run(['gc', '--quiet', '--prune=30.days.ago'])
      }
      return task(run)
    })
  }

  return {
    async beginFolder(workId, folder, whole) {
      const record = pathsOf(workId)
      if (existsSync(record)) return
      const paths = await visibleFiles(repositories, folder)
      await using(async (run) => {
        if (whole)
          await run(['update-ref', `refs/origins/${workId}`, await treeOfFolder(repository, folder, new Set(paths))])
        await writeFileAtomic(record, paths.join('\0'), 'latin1')
      })
    },
    originOf: (workId) =>
      using(async (run) => {
        const { text } = await run(['for-each-ref', '--format=%(objectname)', `refs/origins/${workId}`])
        return text ? { repository, tree: text } : null
      }),
    ofEdits: (key, folders) =>
      using(async (run) => {
        const known = latest.get(key)
        const changes = await netChanges(
          run,
          folders,
          (folder) => visibleFiles(repositories, folder),
          known?.changes ?? [],
        )
        if (known && isDeepStrictEqual(known.changes, changes)) return known.sides
        const [start, result] = await treesWith(repository, null, changes)
        const input = `update refs/works/${key}/start ${start}\nupdate refs/works/${key}/result ${result}\n`
        await run(['update-ref', '--stdin'], { input })
        const sides = toSides(start, result)
        latest.set(key, { changes, sides })
        return sides
      }),
    lastOfEdits: (key) =>
      using(async (run) => {
        const { text } = await run(['for-each-ref', '--format=%(objectname)', `refs/works/${key}/`])
        const [result, start] = text.split('\n')
        return start && result ? toSides(start, result) : null
      }),
    withFolder: (workId, folder, edited) =>
      using(async (run) => {
        const record = pathsOf(workId)
        const atStart = existsSync(record) ? (await readFile(record, 'latin1')).split('\0') : []
        const paths = new Set([...atStart, ...(await visibleFiles(repositories, folder))])
        const now = await treeOfFolder(repository, folder, paths)
        const changes = await changesBetween(run, edited.start.tree, edited.result.tree)
        return toSides(...(await treesWith(repository, now, changes)))
      }),
  }
}

/** `base` before the changes, and after them. */
function treesWith(repository: string, base: string | null, changes: TreeChange[]): Promise<[string, string]> {
  const at = (side: 'before' | 'after'): Promise<string> =>
    treeWith(
      repository,
      base,
      changes.map((change) => [change.path, change[side]]),
    )
  return Promise.all([at('before'), at('after')])
}

/** `works` is made last, so it also says that the repository is whole. */
async function create(repository: string): Promise<void> {
  await mkdir(join(repository, 'info'), { recursive: true, mode: 0o700 })
  await git(['init', '--quiet', '--bare', '--template=', '--object-format=sha1'], { cwd: repository })
  await writeFile(join(repository, 'info', 'attributes'), ATTRIBUTES)
  await mkdir(join(repository, 'works'))
}
