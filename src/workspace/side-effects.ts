// Keeps what Cohort's own commands write in a worktree out of its result. The files before one are noted in an index of
// their own, so that a kill in between is made up for when the worktree is next opened.
import { existsSync } from 'node:fs'
import { cp, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { holdsDependencies } from './generated.ts'
import type { Errand } from './ports.ts'
import { foldersAbove, gitIn, statusOf, type Git } from './repository.ts'
import { stageChanges, type Entered } from './unrecorded.ts'
import { removeWhole } from './whole-folders.ts'

const INDEX = 'cohort-before-index'
const RECORD = 'cohort-before'

interface Before {
  errand: Errand
  /** The paths that the index doesn't hold. */
  loose: string[]
}

export async function noteFiles(worktree: Entered, errand: Errand): Promise<void> {
  const { gitDir, furnishings } = worktree
  await rm(join(gitDir, `${INDEX}.lock`), { force: true })
  // By the time of its index, git knows which files may have changed without a new time of their own.
  await cp(join(gitDir, 'index'), join(gitDir, INDEX), { preserveTimestamps: true })
  const run = await withNotedIndex(worktree)
  await stageChanges(run, furnishings, await statusOf(run))
  const before: Before = { errand, loose: await looseFiles(run) }
  await writeFileAtomic(join(gitDir, RECORD), JSON.stringify(before))
}

/** Tracked files go back. New ones go if a check made them, and stay as furnishings if `setup` did or they are dependencies. */
export async function putFilesBack(worktree: Entered, hasEnded: boolean): Promise<void> {
  const { root, gitDir, furnishings } = worktree
  if (!existsSync(join(gitDir, RECORD))) return
  const { errand, loose } = JSON.parse(await readFile(join(gitDir, RECORD), 'utf8')) as Before
  const run = await withNotedIndex(worktree)
  await run(['checkout-index', '--all', '--force'])
  const earlier = new Set(loose)
  const aboveEarlier = new Set(loose.flatMap(foldersAbove))
  const staying = new Set<string>()
  for (const path of await looseFiles(run)) {
    const steps = [...foldersAbove(path), path]
    if (aboveEarlier.has(path) || steps.some((step) => earlier.has(step))) continue
    const installed = steps.find((step) => holdsDependencies(join(root, step)))
    if (installed !== undefined || errand === 'setup') staying.add(installed ?? path)
    else await removeWhole(join(root, path))
  }
  if (errand === 'setup') await furnishings.add([...staying], hasEnded)
  else if (staying.size > 0) await furnishings.add([...staying], await furnishings.isInstalled())
  await rm(join(gitDir, RECORD))
}

function withNotedIndex({ root, gitDir }: Entered): Promise<Git> {
  return gitIn(root, { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(gitDir, INDEX) })
}

async function looseFiles(run: Git): Promise<string[]> {
  const status = await statusOf(run, '--ignored=matching')
  return status.filter(({ code }) => code === '??' || code === '!!').map(({ path }) => path.replace(/\/$/, ''))
}
