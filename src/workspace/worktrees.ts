import { existsSync } from 'node:fs'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { refused } from '../contract/errors.ts'
import type { Kept } from '../contract/work.ts'
import { fillSubmodules } from './check-out.ts'
import { markConflicts, removeVersions, standingConflicts } from './conflicts.ts'
import type { Carrying } from './copies-port.ts'
import { Furnishings } from './furnishings.ts'
import { createQueues } from './git.ts'
import { explainFailure, obstacleIn } from './obstacles.ts'
import type { Worktree, Worktrees } from './ports.ts'
import { gitIn, holds, isAncestor, resolves, statusOf, type Git } from './repository.ts'
import { noteFiles, putFilesBack, type Entered } from './side-effects.ts'
import { makeWayFor, stageChanges, unrecordedIn } from './unrecorded.ts'
import { removeWhole } from './whole-folders.ts'

export const RECORD_SUFFIX = '.gitdir'

export function createWorktrees(): Worktrees {
  const inTurn = createQueues()
  return {
    obstacleIn,
    async uncommittedIn(repository) {
      const run = await gitIn(repository, { GIT_OPTIONAL_LOCKS: '0' })
      return (await statusOf(run, '--untracked-files=normal')).map(({ path }) => path)
    },
    async open(worktree, { begin, carry }) {
      try {
        if (isCheckedOut(worktree)) return await reopen(worktree)
        await begin()
        await inTurn(worktree.repository, () => add(worktree))
        await fill(worktree, carry)
      } catch (error) {
        await explainFailure(worktree.repository, error)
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
    catchUp: (worktree) => catchUp(worktree).catch((error: unknown) => explainFailure(worktree.repository, error)),
    async unrecorded(worktree) {
      if (!isCheckedOut(worktree) || !existsSync(worktree.repository)) return []
      const { run, furnishings } = await enter(worktree)
      return unrecordedIn(run, worktree.path, furnishings)
    },
    async publish({ repository, branch, workBranch }) {
      const run = await gitIn(repository)
      const tip = (await run(['rev-parse', workBranch])).text
      await run(['merge-base', '--is-ancestor', tip, branch])
      await run(['update-ref', `refs/heads/${workBranch}`, branch, tip])
    },
    removeIfMerged: (worktree) => inTurn(worktree.repository, () => removeIfMerged(worktree)),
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

async function add({ repository, path, branch, workBranch }: Worktree): Promise<void> {
  const run = await gitIn(repository)
  if (!(await resolves(run, `refs/heads/${branch}`))) await run(['branch', '--no-track', branch, workBranch])
  await rm(recordOf(path), { force: true })
  await removeWhole(path)
  // The files come in a step of their own, since a worktree can have settings that the repository hasn't.
  await run(['worktree', 'add', '--quiet', '--no-checkout', '--force', '--force', path, branch])
}

async function fill({ repository, path }: Worktree, carry: () => Promise<Carrying>): Promise<void> {
  const run = await gitIn(path)
  const gitDir = (await run(['rev-parse', '--absolute-git-dir'])).text
  // It would be as sparse as the person's checkout, and git would refuse to add a file outside that.
  await rm(join(gitDir, 'info', 'sparse-checkout'), { force: true })
  await run(['reset', '--quiet', '--hard'])
  const submodules = await fillSubmodules(run, repository, path)
  const { paths, isInstalled } = await carry()
  // The branch may track what the person only keeps beside their files.
  if (paths.length > 0) await run(['checkout-index', '--all', '--force', '--index'])
  await (await Furnishings.of(path, gitDir)).add([...submodules, ...paths], isInstalled)
  await writeFileAtomic(recordOf(path), gitDir)
}

async function catchUp(worktree: Worktree): Promise<string[]> {
  const { path, branch, workBranch } = worktree
  const { run, gitDir, furnishings } = await enter(worktree)
  // It outlasts a kill between a merge and the marking, after which a file with no markers would pass for resolved.
  const unmarked = join(gitDir, 'cohort-unmarked')
  async function conflicts(): Promise<string[]> {
    if (existsSync(unmarked)) await markConflicts(run, path)
    await rm(unmarked, { force: true })
    return standingConflicts(run, path)
  }

  const standing = await conflicts()
  if (standing.length > 0) return standing
  await removeVersions(path)
  const isDetached = await leaveOtherBranch(run, branch)
  await stageChanges(run, furnishings)
  if ((await resolves(run, 'MERGE_HEAD')) || !(await holds(run, ['diff-index', '--cached', '--quiet', 'HEAD', '--'])))
    await run(['commit', '--quiet', '--message', `Changes of ${branch}`])
  for (const other of isDetached ? [branch, workBranch] : [workBranch]) {
    if (await isAncestor(run, other, 'HEAD')) continue
    await makeWayFor(run, path, other)
    await writeFile(unmarked, '')
    const merge = ['merge', '--ff', '--no-edit', '--no-stat', '--no-rerere-autoupdate', '--allow-unrelated-histories']
    const { status, text } = await run([...merge, other], { accept: [1] })
    const files = await conflicts()
    if (files.length > 0) return files
    if (status !== 0) throw new Error(`git merge failed: ${text}`)
  }
  if (isDetached) {
    await run(['update-ref', `refs/heads/${branch}`, 'HEAD'])
    await run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
  }
  return []
}

/** The branch that an owner has switched to may be the person's, so nothing is committed to it. True if HEAD is now on none. */
async function leaveOtherBranch(run: Git, branch: string): Promise<boolean> {
  if ((await run(['symbolic-ref', '--quiet', 'HEAD'], { accept: [1] })).text === `refs/heads/${branch}`) return false
  await run(['update-ref', '--no-deref', 'HEAD', (await resolves(run, 'HEAD')) ? 'HEAD' : branch])
  return true
}

async function removeIfMerged(worktree: Worktree): Promise<Kept[]> {
  const { repository, path, branch, workBranch } = worktree
  if (!isCheckedOut(worktree)) return []
  const { run, gitDir, furnishings } = await enter(worktree)
  const unrecorded = await unrecordedIn(run, path, furnishings)
  const named = new Set(unrecorded.map(({ name }) => name))
  const changed = (await statusOf(run)).filter(
    (change) => !named.has(change.path) && !(change.code === '??' && furnishings.around(change.path)),
  )
  const kept = [...unrecorded, ...changed.map((change): Kept => ({ kind: 'uncommitted', name: change.path }))]
  const tips = new Map([
    [(await run(['rev-parse', 'HEAD'])).text, undefined],
    [(await run(['rev-parse', branch])).text, branch],
  ])
  for (const [tip, name = tip] of tips) {
    if (!named.has(name) && !(await isAncestor(run, tip, workBranch))) kept.push({ kind: 'branch', name })
  }
  if (kept.length > 0) return kept
  // `git worktree remove` would look into the worktree by its `.git` file.
  await rm(recordOf(worktree.path))
  await removeWhole(path)
  await removeWhole(gitDir)
  await (
    await gitIn(repository)
  )(['update-ref', '-d', `refs/heads/${branch}`])
  return []
}
