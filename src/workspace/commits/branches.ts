// What becomes of a finished work's own branches.
import { existsSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { refused } from '../../contract/errors.ts'
import { stillMarked } from '../conflicts.ts'
import { startOf, startRefOf } from '../starts.ts'
import { mergeTrees } from '../file-sets/trees.ts'
import type { Worktree } from '../ports.ts'
import { commitOf, gitIn, resolves, type Git } from '../repository.ts'
import { removeWhole } from '../whole-folders.ts'
import { recordOf } from '../worktrees.ts'
import { requireAtRest, type Checkout } from './checkout.ts'

/** The old tip stays a parent, so that a worktree that was kept catches up by merging. */
export async function moveOntoHead(checkout: Checkout, branch: string, isCommitted: boolean): Promise<string[]> {
  const { run, head, headTree } = checkout
  const ref = `refs/heads/${branch}`
  if (head === null || !(await resolves(run, ref))) return []
  await requireAtRest(checkout)
  await requireUnused(run, branch)
  const { text } = await run(['rev-parse', `${await startOf(run, branch)}^{tree}`, `${ref}^{tree}`, ref])
  const [start = '', result = '', tip = ''] = text.split('\n')
  const { tree, conflicts } = await mergeTrees(run, isCommitted ? result : start, headTree, result)
  const moved = await commitOf(run, tree, [...new Set([head, tip])], `Move ${branch} onto ${checkout.branch}`)
  await run(['update-ref', '--stdin'], {
    input: `update ${startRefOf(branch)} ${head}\nupdate ${ref} ${moved} ${tip}\n`,
  })
  return [...new Set([...conflicts, ...(await stillMarked(run, headTree, tree))])]
}

export async function discard(repository: string, branch: string, worktrees: Worktree[]): Promise<void> {
  const run = existsSync(repository) ? await gitIn(repository) : null
  if (run) await requireUnused(run, branch)
  for (const { path } of worktrees) {
    const record = recordOf(path)
    // `git worktree remove` would look into the worktree by its `.git` file, which a member can rewrite.
    await removeWhole(path)
    if (existsSync(record)) await removeWhole(await readFile(record, 'utf8'))
    await rm(record, { force: true })
  }
  const branches = [branch, ...worktrees.map((worktree) => worktree.branch)]
  const refs = [startRefOf(branch), ...branches.map((name) => `refs/heads/${name}`)]
  await run?.(['update-ref', '--stdin'], { input: refs.map((ref) => `delete ${ref}\n`).join('') })
}

async function requireUnused(run: Git, branch: string): Promise<void> {
  const { text: folder } = await run(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`])
  if (folder) {
    throw refused(
      `${folder} has the work's branch ${branch} checked out. Switch to another first.`,
      `${folder} 当前检出的正是此事项的分支 ${branch}。请先切换到其他分支。`,
    )
  }
}
