// Whether a work is committed, as git has it now.
import type { Git } from '../repository.ts'
import { FATAL, type Checkout } from './checkout.ts'
import { treeToCommit } from './plan.ts'
import type { Changeset, Commits, Finding } from './port.ts'

/** Cohort's own branches start from the person's commits, and keep holding those that the person has since dropped. */
const PERSONS_BRANCHES = ['--exclude=cohort*work-*/*', '--branches', '--remotes']

export async function find(
  checkout: Checkout,
  changes: Changeset,
  { made, seen }: Parameters<Commits['find']>[1],
): Promise<Finding> {
  const { run, head, headTree } = checkout
  const rewritten = made && (await presentFormOf(run, made))
  if (rewritten) return { commit: rewritten, conflicts: [], head }
  for (const name of [seen, changes.branch && `refs/heads/${changes.branch}`]) {
    if (name && (await isHeld(run, name, 'any-branch')))
      return { commit: (await run(['rev-parse', name])).text, conflicts: [], head }
  }
  const { tree, conflicts } = await treeToCommit(checkout, changes)
  return { commit: tree === headTree && conflicts.length === 0 ? head : null, conflicts, head }
}

export async function isHeld(run: Git, commit: string, where: Parameters<Commits['holds']>[2]): Promise<boolean> {
  const holders = where === 'checked-out' ? ['HEAD'] : PERSONS_BRANCHES
  const { status, text } = await run(['rev-list', '--max-count=1', commit, '--not', ...holders, '--'], {
    accept: [FATAL],
  })
  return status === 0 && text === ''
}

/** An amendment and a rebase keep a commit's author, its time and, as a rule, its subject. */
async function presentFormOf(run: Git, commit: string): Promise<string | null> {
  const log = async (...args: string[]): Promise<string[]> =>
    (await run(['log', '-z', '--no-show-signature', '--format=%H %at %ae %s', ...args, '--'], { accept: [FATAL] }))
      .fields
  const marksOf = (entry: string): string => entry.slice(entry.indexOf(' ') + 1)
  const [own] = await log('--max-count=1', commit)
  if (!own) return null
  const later = await log(`--max-age=${Number.parseInt(marksOf(own))}`, ...PERSONS_BRANCHES)
  return later.find((entry) => marksOf(entry) === marksOf(own))?.split(' ')[0] ?? null
}
