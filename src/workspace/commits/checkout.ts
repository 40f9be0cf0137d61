// The person's checkout: where it is, what it has checked out, and whether git is in the middle of something.
import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { refused } from '../../contract/errors.ts'
import { withScratch } from '../file-sets/trees.ts'
import { git } from '../git.ts'
import { ENVIRONMENT, gitIn, indexOf, type Git } from '../repository.ts'

/** Git's exit status where it finds no repository. */
export const FATAL = 128

const UNFINISHED = [
  ['rebase-merge', 'a rebase', '变基（rebase）'],
  ['rebase-apply', 'a rebase or `git am`', '变基（rebase）或 `git am`'],
  ['MERGE_HEAD', 'a merge', '合并（merge）'],
  ['CHERRY_PICK_HEAD', 'a cherry-pick', '拣选（cherry-pick）'],
  ['REVERT_HEAD', 'a revert', '还原（revert）'],
  ['BISECT_LOG', 'a bisect', '二分查找（bisect）'],
] as const

export interface Checkout {
  top: string
  /** From the top to the work's folder. Empty, or ends in a slash. */
  prefix: string
  gitDir: string
  /** Null while detached. */
  branch: string | null
  /** Null before the first commit. */
  head: string | null
  headTree: string
  run: Git
  /** git with another index or work tree. */
  open(location: Record<string, string>): Promise<Git>
  /** A path that nothing has yet, and that is removed afterwards. */
  scratch(): string
}

/**
 * To `look` runs no program that the repository names, and keeps the objects that it makes out of it. To `commit` is
 * the person's own wish, so their filters apply. Null if the folder is in no repository.
 */
export async function inCheckout<Value>(
  folder: string,
  purpose: 'look' | 'commit',
  task: (checkout: Checkout) => Promise<Value>,
): Promise<Value | null> {
  if (!existsSync(folder)) return null
  const where = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-path', 'objects', '--show-prefix']
  const found = await git(where, { cwd: folder, accept: [FATAL] })
  const [top = '', gitDir = '', objects = '', prefix = ''] = found.text.split('\n')
  if (found.status === FATAL) return null
  // A folder that the repository around it ignores is no part of it.
  if (prefix && (await git(['check-ignore', '--quiet', '.'], { cwd: folder, accept: [1] })).status === 0) return null

  return withScratch(async (temporary) => {
    let paths = 0
    const scratch = (): string => join(temporary, String(++paths))
    const apart = {
      GIT_OBJECT_DIRECTORY: scratch(),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(resolve(folder, objects)),
    }
    await mkdir(apart.GIT_OBJECT_DIRECTORY)
    async function open(location: Record<string, string>): Promise<Git> {
      const cwd = location['GIT_WORK_TREE'] ?? top
      if (purpose === 'look') return gitIn(cwd, { ...apart, ...location })
      return (args, options) => git(args, { ...options, cwd, env: { ...ENVIRONMENT, ...location } })
    }
    const run = await open({})
    const { branch, head, headTree } = await headOf(run)
    return task({ top, prefix, gitDir, branch, head, headTree, run, open, scratch })
  })
}

async function headOf(run: Git): Promise<Pick<Checkout, 'branch' | 'head' | 'headTree'>> {
  // Before the first commit, this gives nothing.
  const { text } = await run(['rev-parse', '--revs-only', 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD'], {
    accept: [FATAL],
  })
  const [head, tree, name] = text.split('\n')
  const ref = name ?? (await run(['symbolic-ref', '--quiet', 'HEAD'], { accept: [1] })).text
  return {
    branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null,
    head: head || null,
    headTree: tree ?? (await run(head ? ['rev-parse', `${head}^{tree}`] : ['mktree'])).text,
  }
}

export async function requireAtRest({ top, gitDir, branch, run }: Checkout): Promise<void> {
  const [, what, whatZh] = UNFINISHED.find(([name]) => existsSync(join(gitDir, name))) ?? []
  if (what) {
    throw refused(
      `${top} is in the middle of ${what}. Finish or abort it first.`,
      `${top} 正在进行${whatZh}。请先完成或中止它。`,
    )
  }
  if (branch === null) {
    throw refused(
      `${top} is on a detached HEAD. Switch to a branch first.`,
      `${top} 处于分离的 HEAD（detached HEAD）。请先切换到一个分支。`,
    )
  }
  const [unmerged] = await indexOf(run, '--unmerged')
  if (unmerged) {
    throw refused(
      `${top} has an unresolved conflict in ${unmerged.path}. Resolve it first.`,
      `${top} 的 ${unmerged.path} 中有未解决的冲突。请先解决。`,
    )
  }
}
