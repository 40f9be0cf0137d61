import { isDeepStrictEqual } from 'node:util'
import { projectOf } from '../../contract/proof.ts'
import type { Assignment as ShownAssignment, Work, WorkState, WorkSummary } from '../../contract/work.ts'
import { holdOf, promptNeeds } from '../dispatch/holds.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { toDispatch } from '../dispatch/view.ts'
import { groups } from '../groups/store.ts'
import { workUsage } from '../usage/totals.ts'
import { evidenceOf } from './rules/evidence.ts'
import { judge } from './rules/verdict-words.ts'
import { isClosed, type Assignment } from './rules/work.ts'
import { assignmentsOf, openSteps, type WorkRow } from './store.ts'
import { branchOf, worktreeOf } from './worktrees.ts'

const RUNS_SHOWN = 200

/** It comes from what runs. Nothing that a model writes sets it. */
export function workState(team: Team, { id: workId, groupId, status, question }: WorkRow): WorkState {
  if (status === 'queued') return 'waiting'
  if (status !== 'open' && status !== 'completing') return status
  const isAsking = question !== null || promptNeeds(team).some((need) => need.groupId === groupId)
  const isMoving = openSteps(team, { groupId, workId }).some((step) => step.state !== 'queued' || !holdOf(team, step))
  return isAsking || !isMoving || groups.get(team, groupId).paused ? 'waiting' : 'running'
}

export function toWorkSummary(team: Team, row: WorkRow): WorkSummary {
  return {
    id: row.id,
    groupId: row.groupId,
    goal: row.goal,
    state: workState(team, row),
    touchedAt: row.touchedAt,
    ...judge(row),
  }
}

export function toWork(team: Team, row: WorkRow): Work {
  const { changes, missing, brief, reports, question, needsAcceptance, acceptedAt, applied, revision } = row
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
    applied,
    revision,
    branch: branchOf(row),
    assignments: assignmentsOf(team, row.id).map((assignment) => ({
      ...shownPartOf(assignment),
      evidence: evidenceOf(assignment),
      worktree: worktreeOf(team, row, assignment.id)?.path ?? null,
      handedIn: runs.some((run) => run.assignmentId === assignment.id && run.endedAt === null && run.handIn !== null),
    })),
    usage: workUsage(team, row.id),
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
  const { accepted, repeats, revision, result, checkRun, review, paths, kept, feedback } = assignment
  const terms = { id, groupId, workId, key, ownerId, reviewerId, requirements, after, check, locks, held, revision }
  return { ...terms, state, accepted, repeats, result, checkRun, review, paths, kept, feedback }
}
