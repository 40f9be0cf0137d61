import { isDeepStrictEqual } from 'node:util'
import { isReviewable } from '../../contract/changes.ts'
import { projectOf } from '../../contract/proof.ts'
import type { Assignment as ShownAssignment, Work, WorkState, WorkSummary } from '../../contract/work.ts'
import { promptNeeds } from '../dispatch/holds.ts'
import { discussions, dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { toDispatch } from '../dispatch/view.ts'
import { groups } from '../groups/store.ts'
import { workUsage } from '../usage/totals.ts'
import { admissionsOf, describeWait, isParked } from './admission.ts'
import { folderOf } from './files.ts'
import { hindranceOf } from './hindrance.ts'
import { evidenceOf } from './rules/evidence.ts'
import { caveatOf, judge } from './rules/verdict-words.ts'
import { asPredecessor, isClosed, type Assignment } from './rules/work.ts'
import { commitHolding, standingOf } from './standings.ts'
import { assignmentsOf, works, type WorkRow } from './store.ts'
import { branchOf, worktreeOf } from './worktrees.ts'

const RUNS_SHOWN = 200

/** It comes from what runs. Nothing that a model writes sets it. */
export function workState(team: Team, work: WorkRow): WorkState {
  const { id, groupId, discussionId, status, question, after } = work
  if (status === 'queued') return asPredecessor(works.find(team, after)) === 'abandoned' ? 'waiting' : 'queued'
  if (status !== 'open' && status !== 'completing') return status
  const isAsking = question !== null || promptNeeds(team).some(({ workId }) => workId === id)
  const isPaused = groups.get(team, groupId).paused || discussions.get(team, discussionId).paused
  return isAsking || isPaused || isParked(team, work) ? 'waiting' : 'running'
}

/** Of works of one group, whose queue is looked at once for all. */
export function toWorkSummaries(team: Team, groupId: string, rows: WorkRow[]): WorkSummary[] {
  const admissions = rows.some(({ status }) => status === 'queued') ? admissionsOf(team, groupId) : undefined
  return rows.map((row) => toWorkSummary(team, row, admissions))
}

function toWorkSummary(
  team: Team,
  row: WorkRow,
  admissions = row.status === 'queued' ? admissionsOf(team, row.groupId) : undefined,
): WorkSummary {
  const standing = { ...standingOf(team, row), state: workState(team, row) }
  return {
    id: row.id,
    groupId: row.groupId,
    number: row.number,
    goal: row.goal,
    after: row.after,
    paused: discussions.get(team, row.discussionId).paused,
    wait: describeWait(team, row, admissions?.get(row.id)),
    revision: row.revision,
    createdAt: row.createdAt,
    startedAt: row.startedAt,
    endedAt: row.endedAt,
    touchedAt: row.touchedAt,
    usage: workUsage(team, row.id),
    ...judge(row),
    caveat: caveatOf(row),
    ...standing,
    hindrance: isReviewable(standing) ? hindranceOf(team, row) : null,
  }
}

export function toWork(team: Team, row: WorkRow): Work {
  const { changes, missing, brief, reports, question, needsAcceptance, acceptedAt } = row
  const runs = dispatches.where(team, 'workId = ? ORDER BY rowid DESC LIMIT ?', row.id, RUNS_SHOWN).toReversed()
  return {
    ...toWorkSummary(team, row),
    changes,
    missing,
    brief,
    reports,
    question,
    project: row.project,
    hasOldSettings:
      !isClosed(row) && !isDeepStrictEqual(row.project, projectOf(groups.get(team, row.groupId).settings)),
    ownChecks: row.ownChecks,
    proof: shownProofOf(row),
    needsAcceptance,
    acceptedAt,
    commit: commitHolding(team, row),
    committedTo: (commitHolding(team, row) === row.landing.commit && row.landing.branch) || null,
    folder: folderOf(team, row),
    branch: branchOf(row),
    assignments: assignmentsOf(team, row.id).map((assignment) => ({
      ...shownPartOf(assignment),
      evidence: evidenceOf(assignment),
      worktree: worktreeOf(team, row, assignment.id)?.path ?? null,
      handedIn: runs.some((run) => run.assignmentId === assignment.id && run.endedAt === null && run.handIn !== null),
    })),
    runs: runs.map((run) => toDispatch(team, run)),
  }
}

function shownProofOf(row: WorkRow): Work['proof'] {
  if (!row.proof) return null
  const { round, ...proof } = row.proof
  return { ...proof, outdated: round !== row.round }
}

function shownPartOf(assignment: Assignment): ShownAssignment {
  const { id, groupId, workId, key, ownerId, reviewerId, requirements, after, check, state, locks, held } = assignment
  const { accepted, repeats, revision, result, checkRun, review, paths, kept, feedback, setup } = assignment
  const terms = { id, groupId, workId, key, ownerId, reviewerId, requirements, after, check, locks, held, revision }
  return { ...terms, state, accepted, repeats, result, checkRun, review, paths, kept, feedback, setup }
}
