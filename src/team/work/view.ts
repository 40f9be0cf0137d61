import type { Assignment, Evidence, Work, WorkState, WorkSummary } from '../../contract/work.ts'
import { holdOf } from '../dispatch/claims.ts'
import { dispatches, openDispatches } from '../dispatch/store.ts'
import { toDispatch } from '../dispatch/view.ts'
import { needsOf } from '../groups/needs.ts'
import { groups } from '../groups/store.ts'
import type { Team } from '../team.ts'
import { assignmentsOf, checkPassed, type WorkRow } from './store.ts'
import { branchOf, worktreeOf } from './worktrees.ts'

const RUNS_SHOWN = 200

/** It comes from what runs. Nothing that a model writes sets it. */
export function workState(team: Team, { status, groupId }: WorkRow): WorkState {
  if (status !== 'open') return status
  const needs = needsOf(team, groupId)
  const asked = needs.some(({ kind }) => kind === 'question' || kind === 'prompt')
  const moving = openDispatches(team, groupId).some(
    (dispatch) => dispatch.state !== 'queued' || !holdOf(team, dispatch),
  )
  return asked || !moving || groups.get(team, groupId).paused ? 'waiting' : 'running'
}

export function evidenceOf(assignment: Assignment): Evidence[] {
  const held: Record<Evidence, boolean> = {
    claimed: assignment.result !== null,
    'changed-files': assignment.paths.length > 0,
    reviewed: assignment.review?.verdict === 'approve',
    'check-passed': checkPassed(assignment),
    accepted: assignment.accepted,
  }
  return (Object.keys(held) as Evidence[]).filter((label) => held[label])
}

export function toWorkSummary(team: Team, row: WorkRow): WorkSummary {
  return { id: row.id, groupId: row.groupId, goal: row.goal, state: workState(team, row), touchedAt: row.touchedAt }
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
    needsAcceptance,
    acceptedAt,
    applied,
    revision,
    branch: branchOf(row),
    assignments: assignmentsOf(team, row.id).map(
      ({ approved: _approved, workspace: _workspace, checkedTree: _tree, ...assignment }) => ({
        ...assignment,
        evidence: evidenceOf(assignment),
        worktree: worktreeOf(team, row, assignment.id)?.path ?? null,
        handedIn: runs.some((run) => run.assignmentId === assignment.id && run.endedAt === null && run.handIn !== null),
      }),
    ),
    runs: runs.map((run) => toDispatch(team, run)),
  }
}
