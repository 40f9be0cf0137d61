// Makes the commit. The index and the files come first and the commit last, so a crash at any point leaves either a
// finished commit or the work's changes staged, which the next attempt takes as they are.
import { writeFile } from 'node:fs/promises'
import type { Committed } from '../../contract/changes.ts'
import { refused } from '../../contract/errors.ts'
import { changesBetween, mergeTrees, setInIndex, toInput } from '../file-sets/trees.ts'
import { git } from '../git.ts'
import { resolves } from '../repository.ts'
import { shown } from '../snapshots/entries.ts'
import { FATAL, type Checkout } from './checkout.ts'
import { readDisk, treeOfIndex, withCopyOfIndex, type Move, type Plan } from './plan.ts'
import type { CommitOrder } from './port.ts'

export async function requireCanCommit(
  { top, run, branch: current }: Checkout,
  { branch }: CommitOrder,
): Promise<void> {
  for (const who of ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT']) {
    if ((await git(['var', who], { cwd: top, asPerson: true, accept: [FATAL] })).status === 0) continue
    throw refused(
      "git doesn't know your name. Set user.name and user.email with `git config --global`.",
      'git 不知道你的身份。请用 `git config --global` 设置 user.name 和 user.email。',
    )
  }
  if (branch === null || branch === current) return
  if ((await run(['check-ref-format', '--branch', branch], { accept: [1, FATAL] })).text !== branch)
    throw refused(`"${branch}" is not a valid name for a branch.`, `“${branch}”不是有效的分支名。`)
  const names = (await run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/'])).text.split('\n')
  const taken = names.find((name) => `${name}/`.startsWith(`${branch}/`) || branch.startsWith(`${name}/`))
  if (taken) {
    throw refused(
      `There is a branch "${taken}" already. Choose another name, or switch to it first.`,
      `已存在分支“${taken}”。请另选名称，或先切换到该分支。`,
    )
  }
}

export async function land(
  checkout: Checkout,
  tree: string,
  plan: Plan,
  order: CommitOrder,
  signal: AbortSignal,
): Promise<Committed> {
  const { run, head, headTree } = checkout
  const undo: (() => Promise<unknown>)[] = []
  let refusal: unknown
  try {
    await moveIndex(checkout, plan.index)
    undo.push(() => moveIndex(checkout, reversed(plan.index)))
    if (plan.files) {
      const { files } = plan
      undo.push(() => moveFiles(checkout, reversed(files)))
      await moveFiles(checkout, files)
    }
    if (order.branch !== null && order.branch !== checkout.branch) undo.push(await switchTo(checkout, order.branch))
    refusal = await commit(checkout, tree, order, signal)
  } catch (error) {
    refusal = error
  }
  // A commit that was cut off in a later hook is made all the same, and one that the person made meanwhile is not ours.
  const made = (await run(['rev-parse', '--quiet', '--verify', 'HEAD'], { accept: [1] })).text || null
  if (made === null || made === head || (refusal !== null && (await treeOf(checkout, made)) !== tree)) {
    for (const step of undo.toReversed()) await step()
    if (typeof refusal === 'string') return { failure: { kind: 'hook', output: refusal } }
    throw refusal
  }
  // A hook may have formatted what it was given.
  const [madeTree, staged] = await Promise.all([treeOf(checkout, made), treeOfIndex(checkout)])
  const index = await mergeTrees(run, tree, staged, madeTree)
  if (index.conflicts.length === 0) await moveIndex(checkout, [staged, index.tree])
  await run(['update-index', '-q', '--refresh'], { accept: [1, FATAL] })
  return {
    commit: made,
    branch: order.branch ?? checkout.branch,
    files: (await changesBetween(run, headTree, madeTree)).map(({ path }) => shown(path)),
  }
}

/** As `git commit --only` does, it gives the hooks an index of its own. Resolves to what a hook said if it refused. */
async function commit(
  checkout: Checkout,
  tree: string,
  { message, timeoutMs }: CommitOrder,
  signal: AbortSignal,
): Promise<string | null> {
  const { run, index } = await withCopyOfIndex(checkout)
  await run(['read-tree', '-m', '-i', tree])
  const file = checkout.scratch()
  await writeFile(file, message)
  const env = { GIT_INDEX_FILE: index }
  const options = { cwd: checkout.top, env, asPerson: true, accept: [1], timeoutMs, signal }
  const { status, text, remarks } = await git(['commit', '--quiet', '--file', file], options)
  return status === 0 ? null : [text, remarks].filter(Boolean).join('\n')
}

/** Gives the way back. */
async function switchTo({ run, head, branch: from }: Checkout, branch: string): Promise<() => Promise<void>> {
  const ref = `refs/heads/${branch}`
  if (head) await run(['update-ref', '-m', 'branch: Created from HEAD', ref, head, ''])
  await run(['symbolic-ref', '-m', `checkout: moving from ${from} to ${branch}`, 'HEAD', ref])
  return async () => {
    await run(['symbolic-ref', '-m', `checkout: moving from ${branch} to ${from}`, 'HEAD', `refs/heads/${from}`])
    if (head && (await resolves(run, ref))) await run(['update-ref', '-d', ref, head], { accept: [1] })
  }
}

/** Touches only the entries that differ, and leaves those outside a sparse checkout so. */
async function moveIndex({ run }: Checkout, move: Move): Promise<void> {
  const changes = await changesBetween(run, ...move)
  if (changes.length === 0) return
  const tagged = new Set((await run(['ls-files', '-z', '-t'])).bytes.toString('latin1').split('\0'))
  await setInIndex(
    run,
    changes.map(({ path, after }) => [path, after]),
  )
  const skipped = changes.filter(({ path, after }) => after && tagged.has(`S ${path}`)).map(({ path }) => path)
  if (skipped.length > 0) await run(['update-index', '-z', '--skip-worktree', '--stdin'], { input: toInput(skipped) })
}

/** What has changed on disk since the plan is kept where it merges. Where it doesn't, it is a hook's edit of the work's lines. */
async function moveFiles(checkout: Checkout, [from, to]: Move): Promise<void> {
  const changes = await changesBetween(checkout.run, from, to)
  const disk = await readDisk(
    checkout,
    changes.map(({ path }) => path),
  )
  const { run } = await withCopyOfIndex(checkout)
  const at = async (side: 'before' | 'after', base: string, only?: string[]): Promise<string> => {
    await run(['read-tree', base])
    const chosen = changes.filter(({ path }) => only?.includes(shown(path)) ?? true)
    await setInIndex(
      run,
      chosen.map((change) => [change.path, change[side]]),
    )
    return (await run(['write-tree'])).text
  }
  const { tree, conflicts } = await mergeTrees(
    run,
    await at('before', disk.tree),
    disk.tree,
    await at('after', disk.tree),
  )
  await disk.moveTo(conflicts.length === 0 ? tree : await at('after', tree, conflicts))
}

async function treeOf({ run }: Checkout, id: string): Promise<string> {
  return (await run(['rev-parse', `${id}^{tree}`])).text
}

function reversed([from, to]: Move): Move {
  return [to, from]
}
