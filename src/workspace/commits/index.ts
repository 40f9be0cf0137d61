import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import type { Committed } from '../../contract/changes.ts'
import { phraseOf, refused } from '../../contract/errors.ts'
import { diffOf } from '../file-sets/diff.ts'
import type { Sides } from '../file-sets/port.ts'
import { createQueues, git } from '../git.ts'
import { gitIn } from '../repository.ts'
import { discard, moveOntoHead } from './branches.ts'
import { FATAL, inCheckout, requireAtRest, type Checkout } from './checkout.ts'
import { find, isHeld } from './find.ts'
import { glance } from './glance.ts'
import { land, requireCanCommit } from './land.ts'
import { planAround, treeToCommit } from './plan.ts'
import type { Changeset, Commits, Glance, Prospect } from './port.ts'

export function createCommits(): Commits {
  const inTurn = createQueues()
  /** Works that start together share one. */
  const glancing = new Map<string, Promise<Glance>>()

  async function changing<Value>(folder: string, task: (checkout: Checkout) => Promise<Value>): Promise<Value> {
    const done = await inTurn(folder, () =>
      inCheckout(folder, 'commit', async (checkout) => [await task(checkout)] as const),
    )
    if (!done) throw refused(`${folder} is not in a git repository.`, `${folder} 不在 git 仓库中。`)
    return done[0]
  }

  return {
    preview: (changes) => inCheckout(changes.folder, 'look', (checkout) => preview(checkout, changes)),
    async commit(changes, order, signal) {
      // The person may commit while the checks run, so what passed them is worked out again before it lands.
      for (let checked: string | undefined; ;) {
        const step = await changing(changes.folder, async (checkout): Promise<Committed | Sides> => {
          await requireAtRest(checkout)
          const { tree, conflicts } = await treeToCommit(checkout, changes)
          if (conflicts.length > 0) return { failure: { kind: 'conflict', files: conflicts } }
          if (tree === checkout.headTree) return { commit: null, files: [] }
          await requireCanCommit(checkout, order)
          const [plan, own] = [await planAround(checkout, changes, tree), await treeOfFolder(checkout, tree)]
          signal.throwIfAborted()
          if (own === checked) return land(checkout, tree, plan, order, signal)
          const repository = checkout.top
          const start = { repository, tree: await treeOfFolder(checkout, checkout.headTree) }
          return { start, result: { repository, tree: own } }
        })
        if (!('result' in step)) return step
        const failure = await order.check(step)
        if (failure) return { failure }
        checked = step.result.tree
      }
    },
    async stateOf(folder) {
      if (!existsSync(folder)) return null
      const { status, text } = await git(['show-ref', '--head'], { cwd: folder, accept: [1, FATAL] })
      return status === FATAL ? null : hash('sha1', text.replace(/^\w+ refs\/(?:heads\/)?cohort[-/].*\n?/gm, '').trim())
    },
    find: (changes, known) => inCheckout(changes.folder, 'look', (checkout) => find(checkout, changes, known)),
    holds: async (folder, commit, where) => isHeld(await gitIn(folder), commit, where),
    moveOntoHead: (repository, branch, isCommitted) =>
      changing(repository, (checkout) => moveOntoHead(checkout, branch, isCommitted)),
    discard: (repository, branch, worktrees) => inTurn(repository, () => discard(repository, branch, worktrees)),
    glance(folder) {
      const seen = glancing.get(folder) ?? glance(folder).finally(() => glancing.delete(folder))
      glancing.set(folder, seen)
      return seen
    },
  }
}

async function preview(checkout: Checkout, changes: Changeset): Promise<Prospect> {
  const { top: repository, branch, run, headTree } = checkout
  const prospect: Prospect = { repository, branch, files: [], tree: null, conflicts: [], obstacle: null }
  try {
    await requireAtRest(checkout)
    const { tree, conflicts } = await treeToCommit(checkout, changes)
    if (conflicts.length > 0) return { ...prospect, conflicts }
    prospect.files = await diffOf(run, headTree, tree)
    prospect.tree = await treeOfFolder(checkout, tree)
    await planAround(checkout, changes, tree)
    return prospect
  } catch (error) {
    return { ...prospect, obstacle: phraseOf(error) }
  }
}

/** The part of `tree` that is the work's folder, which the work may have emptied. */
async function treeOfFolder({ run, prefix }: Checkout, tree: string): Promise<string> {
  const { text } = await run(['rev-parse', '--quiet', '--verify', `${tree}:${prefix}`], { accept: [1] })
  return text || (await run(['mktree'])).text
}
