import { existsSync } from 'node:fs'
import { readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { refused } from '../contract/errors.ts'
import type { Kept } from '../contract/work.ts'
import { fillSubmodules } from './check-out.ts'
import { markConflicts, removeVersions, standingConflicts, stillMarked } from './conflicts.ts'
import type { Carrying } from './copies-port.ts'
import { startOf } from './starts.ts'
import { Furnishings } from './furnishings.ts'
import { createQueues } from './git.ts'
import { explainFailure, obstacleIn } from './obstacles.ts'
import type { CaughtUp, Worktree, Worktrees } from './ports.ts'
import { gitIn, holds, idsOf, isAncestor, resolves, statusOf, type Git, type Status } from './repository.ts'
import { noteFiles, putFilesBack } from './side-effects.ts'
import { makeWayFor, stageChanges, unrecordedIn, type Entered } from './unrecorded.ts'
import { removeWhole } from './whole-folders.ts'

export const RECORD_SUFFIX = '.gitdir'

type InTurn = ReturnType<typeof createQueues>

interface Checkout {
  isNew: boolean
  run: Git
  gitDir: string
  submodules: string[]
}

export function createWorktrees(): Worktrees {
  // git reads every worktree of a repository to add one, and fails on one that is half made or half removed.
  // The other steps queue too: side by side, works that are ready together would all reach their model last.
  const inTurn = createQueues()
  return {
    obstacleIn,
    async uncommittedIn(repository) {
      const run = await gitIn(repository, { GIT_OPTIONAL_LOCKS: '0' })
      return (await statusOf(run, '--untracked-files=normal')).map(({ path }) => path)
    },
    async open(worktree, { begin, carry }) {
      try {
        if (isCheckedOut(worktree)) return await reopen(worktree).then(() => false)
        const checkout = await inTurn(worktree.repository, () => begin().then(() => checkOut(worktree)))
        await furnish(worktree.path, checkout, await carry())
        return checkout.isNew
      } catch (error) {
        return explainFailure(worktree.repository, error)
      }
    },
    isInstalled: async (worktree) => (await enter(worktree)).furnishings.isInstalled(),
    async apart(worktree, errand, task) {
      const entered = await enter(worktree)
      await noteFiles(entered, errand)
      let hasEnded = false
      try {
        const value = await task()
        hasEnded = true
        return value
      } finally {
        await putFilesBack(entered, hasEnded)
      }
    },
    catchUp: (worktree) =>
      inTurn(worktree.repository, () => catchUp(worktree)).catch((error: unknown) =>
        explainFailure(worktree.repository, error),
      ),
    async unmerged(worktree) {
      const { run, root, gitDir } = await enter(worktree)
      return existsSync(join(gitDir, 'MERGE_HEAD')) ? standingConflicts(await statusOf(run), root) : []
    },
    async stillMarked(worktree) {
      const { run } = await enter(worktree)
      return stillMarked(run, await startOf(run, worktree.workBranch))
    },
    async unrecorded(worktree) {
      if (!isCheckedOut(worktree) || !existsSync(worktree.repository)) return []
      const entered = await enter(worktree)
      return inTurn(worktree.repository, async () =>
        unrecordedIn(entered, await statusOf(entered.run, '--ignored=matching')),
      )
    },
    publish: (worktree) => inTurn(worktree.repository, () => publish(worktree)),
    removeIfMerged: (worktree) => removeIfMerged(worktree, inTurn),
  }
}

/** Holds the worktree's git directory. It is written last, so it also says that the checkout is whole. */
export function recordOf(path: string): string {
  return path + RECORD_SUFFIX
}

function isCheckedOut(worktree: Worktree): boolean {
  return existsSync(recordOf(worktree.path)) && existsSync(worktree.path)
}

/** A member can rewrite the worktree's `.git` file, so git is never left to follow it. */
async function enter(worktree: Worktree): Promise<Entered> {
  const gitDir = await readFile(recordOf(worktree.path), 'utf8')
  if (!existsSync(gitDir)) {
    throw refused(
      `${worktree.repository} no longer knows the worktree ${worktree.path}. Its files are untouched.`,
      `${worktree.repository} 中已没有工作树 ${worktree.path} 的记录。其中的文件未作改动。`,
    )
  }
  const root = worktree.path
  const run = await gitIn(root, { GIT_DIR: gitDir, GIT_WORK_TREE: root })
  return { root, gitDir, run, furnishings: await Furnishings.of(root, gitDir) }
}

/** The caller holds the worktree, so whatever is half done there is a killed process's. */
async function reopen(worktree: Worktree): Promise<void> {
  const entered = await enter(worktree)
  await rm(join(entered.gitDir, 'index.lock'), { force: true })
  await putFilesBack(entered, false)
}

/** False if its branch was there already. */
async function add({ repository, path, branch, workBranch }: Worktree): Promise<boolean> {
  const run = await gitIn(repository)
  const isBegun = await resolves(run, `refs/heads/${branch}`)
  const where = isBegun ? [path, branch] : ['--no-track', '-b', branch, path, workBranch]
  await rm(recordOf(path), { force: true })
  await removeWhole(path)
  // The files come in a step of their own, since a worktree can have settings that the repository hasn't.
  await run(['worktree', 'add', '--quiet', '--no-checkout', '--force', '--force', ...where])
  return !isBegun
}

async function checkOut(worktree: Worktree): Promise<Checkout> {
  const { repository, path } = worktree
  const isNew = await add(worktree)
  // No member has been here yet, so the link is still git's.
  const link = await readFile(join(path, '.git'), 'utf8')
  const gitDir = await realpath(resolve(path, link.slice('gitdir: '.length).trimEnd()))
  const run = await gitIn(path, { GIT_DIR: gitDir, GIT_WORK_TREE: path })
  // It would be as sparse as the person's checkout, and git would refuse to add a file outside that.
  await rm(join(gitDir, 'info', 'sparse-checkout'), { force: true })
  await run(['reset', '--quiet', '--hard'])
  return { isNew, run, gitDir, submodules: await fillSubmodules(run, repository, path) }
}

async function furnish(
  path: string,
  { run, gitDir, submodules }: Checkout,
  { paths, isInstalled }: Carrying,
): Promise<void> {
  // The branch may track what the person only keeps beside their files.
  if (paths.length > 0) await run(['checkout-index', '--all', '--force', '--index'])
  await (await Furnishings.of(path, gitDir)).add([...submodules, ...paths], isInstalled)
  await writeFileAtomic(recordOf(path), gitDir)
}

async function catchUp(worktree: Worktree): Promise<CaughtUp> {
  const { path, branch, workBranch } = worktree
  const { run, gitDir, furnishings } = await enter(worktree)
  // It outlasts a kill between a merge and the marking, after which a file with no markers would pass for resolved.
  const unmarked = join(gitDir, 'cohort-unmarked')
  async function look(): Promise<{ changes: Status; conflicts: string[] }> {
    if (existsSync(unmarked)) await markConflicts(run, path)
    await rm(unmarked, { force: true })
    const changes = await statusOf(run)
    return { changes, conflicts: await standingConflicts(changes, path) }
  }

  const { changes, conflicts } = await look()
  let hasMerged = false
  if (conflicts.length > 0) return { conflicts, hasMerged }
  await removeVersions(path)
  const isDetached = await leaveOtherBranch(run, gitDir, branch)
  await stageChanges(run, furnishings, changes)
  const mayDiffer = changes.length > 0 || isDetached
  if (
    existsSync(join(gitDir, 'MERGE_HEAD')) ||
    (mayDiffer && !(await holds(run, ['diff-index', '--cached', '--quiet', 'HEAD', '--'])))
  )
    await run(['commit', '--quiet', '--message', `Changes of ${branch}`])
  for (const other of isDetached ? [branch, workBranch] : [workBranch]) {
    if (await isAncestor(run, other, 'HEAD')) continue
    hasMerged = true
    await makeWayFor(run, path, other)
    await writeFile(unmarked, '')
    const merge = ['merge', '--ff', '--no-edit', '--no-stat', '--no-rerere-autoupdate', '--allow-unrelated-histories']
    const { status, text } = await run([...merge, other], { accept: [1] })
    const { conflicts: files } = await look()
    if (files.length > 0) return { conflicts: files, hasMerged }
    if (status !== 0) throw new Error(`git merge failed: ${text}`)
  }
  if (isDetached) {
    await run(['update-ref', `refs/heads/${branch}`, 'HEAD'])
    await run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
  }
  return { conflicts: [], hasMerged }
}

async function publish({ repository, branch, workBranch }: Worktree): Promise<void> {
  const run = await gitIn(repository)
  // git refuses unless the work's branch is at what the two have in common, so nothing on it is lost.
  const common = (await run(['merge-base', workBranch, branch])).text
  await run(['update-ref', `refs/heads/${workBranch}`, branch, common])
}

/** The branch that an owner has switched to may be the person's, so nothing is committed to it. True if HEAD is now on none. */
async function leaveOtherBranch(run: Git, gitDir: string, branch: string): Promise<boolean> {
  // Only a repository that keeps its references in files says it here.
  if ((await readFile(join(gitDir, 'HEAD'), 'utf8')) === `ref: refs/heads/${branch}\n`) return false
  if ((await run(['symbolic-ref', '--quiet', 'HEAD'], { accept: [1] })).text === `refs/heads/${branch}`) return false
  await run(['update-ref', '--no-deref', 'HEAD', (await resolves(run, 'HEAD')) ? 'HEAD' : branch])
  return true
}

async function removeIfMerged(worktree: Worktree, inTurn: InTurn): Promise<Kept[]> {
  const { repository, path, branch, workBranch } = worktree
  if (!isCheckedOut(worktree)) return []
  const entered = await enter(worktree)
  const { run, gitDir, furnishings } = entered
  const status = await statusOf(run, '--ignored=matching')
  const unrecorded = await unrecordedIn(entered, status)
  const named = new Set(unrecorded.map(({ name }) => name))
  const changed = status.filter(
    ({ code, path: file }) => code !== '!!' && !named.has(file) && !(code === '??' && furnishings.around(file)),
  )
  const kept = [...unrecorded, ...changed.map((change): Kept => ({ kind: 'uncommitted', name: change.path }))]
  const [head, own, merged] = await idsOf(run, 'HEAD', branch, workBranch)
  const tips = new Map([
    [head ?? 'HEAD', undefined],
    [own ?? branch, branch],
  ])
  for (const [tip, name = tip] of tips) {
    if (tip !== merged && !named.has(name) && !(await isAncestor(run, tip, workBranch)))
      kept.push({ kind: 'branch', name })
  }
  if (kept.length > 0) return kept
  // `git worktree remove` would look into the worktree by its `.git` file.
  await rm(recordOf(path))
  await inTurn(repository, async () => {
    await removeWhole(path, gitDir)
    await (
      await gitIn(repository)
    )(['update-ref', '-d', `refs/heads/${branch}`])
  })
  return []
}
