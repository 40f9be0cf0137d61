import { existsSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { refused } from '../contract/errors.ts'
import { createQueues, git, type GitOutput } from './git.ts'
import type { Worktree, Worktrees } from './ports.ts'

const IDENTITY = {
  GIT_AUTHOR_NAME: 'Cohort',
  GIT_AUTHOR_EMAIL: 'cohort@localhost',
  GIT_COMMITTER_NAME: 'Cohort',
  GIT_COMMITTER_EMAIL: 'cohort@localhost',
}
const CONFLICT_MARKER = /^(?:<{7}|>{7}) /m

export function createWorktrees(): Worktrees {
  const inTurn = createQueues()
  return {
    isRepository: (path) => path !== '' && existsSync(join(path, '.git')),
    open: (worktree) => inTurn(worktree.repository, () => open(worktree)),
    catchUp,
    async publish({ repository, branch, workBranch }) {
      const tip = (await inRepository(repository, ['rev-parse', workBranch])).text
      await inRepository(repository, ['merge-base', '--is-ancestor', tip, branch])
      await inRepository(repository, ['update-ref', `refs/heads/${workBranch}`, branch, tip])
    },
    removeIfMerged: (worktree) => inTurn(worktree.repository, () => removeIfMerged(worktree)),
    apply: (repository, branch) => inTurn(repository, () => apply(repository, branch)),
  }
}

function inRepository(repository: string, args: string[], accept?: number[]): Promise<GitOutput> {
  return git(args, { cwd: repository, env: IDENTITY, accept })
}

/** Holds the worktree's git directory. It is written last, so it also says that the checkout is whole. */
function recordOf({ path }: Worktree): string {
  return `${path}.gitdir`
}

/** A member can rewrite the worktree's `.git` file, so git is never left to follow it. */
async function inWorktree(worktree: Worktree, args: string[], accept?: number[]): Promise<GitOutput> {
  const env = { ...IDENTITY, GIT_DIR: await readFile(recordOf(worktree), 'utf8'), GIT_WORK_TREE: worktree.path }
  return git(args, { cwd: worktree.path, env, accept })
}

async function hasBranch(repository: string, branch: string): Promise<boolean> {
  return (await inRepository(repository, ['show-ref', '--quiet', '--verify', `refs/heads/${branch}`], [1])).status === 0
}

async function open(worktree: Worktree): Promise<void> {
  const { repository, path, branch, workBranch } = worktree
  if (existsSync(recordOf(worktree)) && existsSync(path)) {
    // The caller holds the worktree, so a lock here is a killed process's.
    return rm(join(await readFile(recordOf(worktree), 'utf8'), 'index.lock'), { force: true })
  }
  if (!(await hasBranch(repository, workBranch)))
    await inRepository(repository, ['branch', '--no-track', workBranch, 'HEAD'])
  if (!(await hasBranch(repository, branch)))
    await inRepository(repository, ['branch', '--no-track', branch, workBranch])
  await rm(path, { recursive: true, force: true })
  await inRepository(repository, ['worktree', 'add', '--quiet', '--force', '--force', path, branch])
  await writeFileAtomic(recordOf(worktree), (await inRepository(path, ['rev-parse', '--absolute-git-dir'])).text)
}

async function catchUp(worktree: Worktree, ownerHasRun: boolean): Promise<string[]> {
  const unmerged = async (): Promise<string[]> =>
    (await inWorktree(worktree, ['diff', '-z', '--name-only', '--diff-filter=U'])).fields
  const standing: string[] = []
  for (const file of await unmerged()) {
    if (!ownerHasRun || CONFLICT_MARKER.test(await readFile(join(worktree.path, file), 'utf8').catch(() => '')))
      standing.push(file)
  }
  if (standing.length > 0) return standing
  await inWorktree(worktree, ['add', '--all'])
  // Status 1 is "nothing to commit".
  await inWorktree(worktree, ['commit', '--quiet', '--message', `Changes of ${worktree.branch}`], [1])
  const { status, text } = await inWorktree(worktree, ['merge', '--ff', '--no-edit', worktree.workBranch], [1])
  const conflicts = status === 0 ? [] : await unmerged()
  if (status !== 0 && conflicts.length === 0) throw new Error(`git merge failed: ${text}`)
  return conflicts
}

async function removeIfMerged(worktree: Worktree): Promise<void> {
  const { repository, path, branch, workBranch } = worktree
  if (!existsSync(recordOf(worktree)) || (await inWorktree(worktree, ['status', '--porcelain'])).text !== '') return
  if ((await inRepository(repository, ['merge-base', '--is-ancestor', branch, workBranch], [1])).status !== 0) return
  await rm(recordOf(worktree))
  await inRepository(repository, ['worktree', 'remove', '--force', path])
  await inRepository(repository, ['branch', '--delete', '--force', branch])
}

/** The merge is made outside the person's files, which then move to it in one fast-forward. */
async function apply(repository: string, branch: string): Promise<string[]> {
  const run = (args: string[], accept?: number[]): Promise<GitOutput> => inRepository(repository, args, accept)
  if (!(await hasBranch(repository, branch))) throw refused('Nothing has been merged yet.', '还没有任何已合并的结果。')
  const files = (await run(['diff', '-z', '--name-only', '--no-renames', `HEAD...${branch}`])).fields
  if (files.length === 0) return []
  const { fields: status } = await run(['status', '-z', '--porcelain', '--no-renames', '--untracked-files=all'])
  const inTheWay = status
    .map((line) => line.slice(3))
    .filter((path) => files.includes(path))
    .join(', ')
  if (inTheWay) {
    throw refused(
      `Your uncommitted changes are in the way. Commit or stash them first: ${inTheWay}`,
      `你有未提交的改动与结果重叠，请先提交或暂存：${inTheWay}`,
    )
  }
  let target = branch
  if ((await run(['merge-base', '--is-ancestor', 'HEAD', branch], [1])).status !== 0) {
    const merge = await run(['merge-tree', '-z', '--write-tree', '--name-only', '--no-messages', 'HEAD', branch], [1])
    const [tree = '', ...conflicts] = merge.fields
    if (merge.status !== 0) {
      const list = conflicts.join(', ')
      throw refused(
        `Your branch conflicts with the results in: ${list}. Merge ${branch} by hand.`,
        `你的分支与结果冲突：${list}。请手动合并 ${branch}。`,
      )
    }
    target = (await run(['commit-tree', tree, '-p', 'HEAD', '-p', branch, '-m', `Merge ${branch}`])).text
  }
  await run(['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', target])
  return files
}
