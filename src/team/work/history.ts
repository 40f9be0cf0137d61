// What has happened to an assignment before its present result, read from its runs.
import { clipOutput } from '../../text/command-output.ts'
import { mentionOf } from '../agents/store.ts'
import { changedRuns } from '../dispatch/changed-runs.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { quote } from '../prompts/quote.ts'
import type { Assignment } from './rules/work.ts'

const FAILURES_SHOWN = 3
const OUTPUT_SHOWN = 1500

/** A rework's summary tells only what the rework did, so the earlier ones go with it. Oldest first. */
export function summariesOf(team: Team, assignment: Assignment): string[] {
  const earlier = endedRuns(team, assignment)
    .filter(({ id }) => changedRuns.find(team, id)?.state !== 'undone')
    .flatMap(({ handIn }) => handIn?.result?.summary ?? [])
  const latest = assignment.result?.summary ?? ''
  return [...new Set(earlier).difference(new Set([latest])), latest]
}

export function describeEarlierFailures(team: Team, assignment: Assignment): string {
  const failures = endedRuns(team, assignment).flatMap(({ agentId, handIn }) => {
    const { checkRun, assessment } = handIn ?? {}
    if (assessment?.verdict === 'reject')
      return `${mentionOf(team, agentId)} rejected an earlier result:\n${quote(assessment.reasons)}`
    if (!checkRun || checkRun.exitCode === 0) return []
    const output = clipOutput(checkRun.output.trim() || '(no output)', OUTPUT_SHOWN)
    return `An earlier result failed the check ${JSON.stringify(checkRun.command)}:\n${quote(output)}`
  })
  return failures.slice(-FAILURES_SHOWN).join('\n')
}

function endedRuns(team: Team, { id, workId }: Assignment): DispatchRow[] {
  return dispatches.where(team, "workId = ? AND assignmentId = ? AND state = 'completed' ORDER BY rowid", workId, id)
}
