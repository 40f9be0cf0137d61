// Where a work's branch began.
import { idsOf, type Git } from './repository.ts'

export function startRefOf(branch: string): string {
  return `refs/cohort/starts/${branch}`
}

export async function beginBranch(run: Git, branch: string, from: string): Promise<void> {
  const [tip, commit] = await idsOf(run, `refs/heads/${branch}`, `${from}^{commit}`)
  if (tip) return
  if (!commit) throw new Error(`git knows no commit ${from}.`)
  const input = `update ${startRefOf(branch)} ${commit}\ncreate refs/heads/${branch} ${commit}\n`
  await run(['update-ref', '--create-reflog', '--stdin'], { input })
}

/** A branch with no recorded start began where its log does or, if that has expired, at the last commit that isn't Cohort's. */
export async function startOf(run: Git, branch: string): Promise<string> {
  const recorded = await run(['rev-parse', '--quiet', '--verify', startRefOf(branch)], { accept: [1] })
  if (recorded.status === 0) return recorded.text
  const log = async (...args: string[]): Promise<string[]> =>
    (await run(['log', '-z', '--no-show-signature', ...args, `refs/heads/${branch}`, '--'])).fields
  const made = (await log('--walk-reflogs', '--format=%H %gs')).find((entry) => entry.includes(' branch: Created'))
  const commits = made ? [made] : await log('--first-parent', '--max-count=10000', '--format=%H %ce')
  return commits.find((entry) => !entry.endsWith(' cohort@localhost'))?.split(' ')[0] ?? branch
}
