// The project at a glance, so that a captain can plan without a tool call.
import { headline, listed } from '../../text/clip.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { oneLine, quote } from '../prompts/quote.ts'
import { checksOf } from './rules/verdict.ts'
import { works } from './store.ts'

const ENTRIES_SHOWN = 40
const NAME_LENGTH = 80
const CHECK_LENGTH = 200

/** Empty where there is nothing to see. A folder that can't be read is for the run itself to report. */
export async function describeProject(team: Team, { groupId, workId }: DispatchRow): Promise<string> {
  const [{ settings }, work] = [groups.get(team, groupId), works.find(team, workId)]
  const folder = work?.repository ?? settings.workspace
  const { entries = [], git = null } = (folder && (await team.commits.glance(folder).catch(() => null))) || {}
  const checks = work ? checksOf(work) : settings.checks
  const isIsolated = work ? work.repository !== null : settings.worktrees
  const names = (all: string[], most?: number): string =>
    listed(
      all.map((name) => headline(oneLine(name), NAME_LENGTH)),
      most,
    )
  return [
    entries.length > 0 && `Top of the project: ${names(entries, ENTRIES_SHOWN)}`,
    git?.branch && `Branch: ${names([git.branch])}`,
    git?.uncommitted.length &&
      `Uncommitted${isIsolated ? ', and so not in any worktree' : ''}: ${names(git.uncommitted)}`,
    checks.length > 0 &&
      `Cohort itself runs the project's checks on the result, so assign nobody to: ${checks.map((check) => JSON.stringify(headline(check, CHECK_LENGTH))).join(', ')}`,
    git?.subjects.length &&
      `Cohort commits for the human. Give "complete" a "commit" message in the style of these:\n${quote(git.subjects.map((subject) => headline(subject, NAME_LENGTH)).join('\n'))}`,
  ]
    .filter(Boolean)
    .join('\n')
}
