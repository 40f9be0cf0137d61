import type { Assignment, AssignmentState, Work } from '../../contract/work.ts'
import { Table } from '../../store/table.ts'
import type { Team } from '../team.ts'

export interface WorkRow extends Omit<Work, 'state' | 'branch' | 'assignments' | 'runs'> {
  discussionId: string
  /** What was decided. The state that is shown also depends on what runs. */
  status: 'open' | 'awaiting-acceptance' | 'completed' | 'stopped'
  /** The captain has completed the work, and outdated checks are being run again. */
  finalReport: string | null
  /** Set when its assignments run in worktrees of this repository. */
  repository: string | null
  /** The group's newest message when the work closed; null until then. */
  lastMessageId: number | null
}

export interface AssignmentRow extends Assignment {
  /** The human has seen it, or didn't ask to. */
  approved: boolean
  /** The real path that its owner last wrote in. */
  workspace: string | null
  /** The snapshot of that workspace that its check passed on. */
  checkedTree: string | null
}

/** A human's message that the captain still has to deal with. */
export interface Input {
  id: number
  groupId: string
  state: 'undelivered' | 'unclassified' | 'change'
}

/** Something that the captain hasn't heard yet. An urgent one needs a decision, and wakes it. */
export interface Tiding {
  id: number
  groupId: string
  text: string
  urgent: boolean
  /** The captain's turn that carries it. */
  dispatchId: string | null
}

export const works = new Table<WorkRow>({
  name: 'works',
  hot: true,
  noun: 'work',
  topic: 'work',
  json: ['changes', 'brief', 'reports'],
  flags: ['needsAcceptance', 'applied'],
})
export const assignments = new Table<AssignmentRow>({
  name: 'assignments',
  hot: true,
  noun: 'assignment',
  topic: 'work',
  json: ['after', 'locks', 'result', 'checkRun', 'review', 'paths', 'kept'],
  flags: ['held', 'approved', 'accepted'],
})
export const inputs = new Table<Input>({ name: 'inputs', hot: true, noun: 'input', topic: 'work' })
export const tidings = new Table<Tiding>({ name: 'tidings', noun: 'tiding', flags: ['urgent'] })

export function currentWork(team: Team, groupId: string): WorkRow | undefined {
  return works.first(team, 'groupId = ? AND lastMessageId IS NULL', groupId)
}

export function latestWork(team: Team, groupId: string): WorkRow | undefined {
  return works.first(team, 'groupId = ? ORDER BY rowid DESC', groupId)
}

export function lastClosedWork(team: Team, groupId: string): WorkRow | undefined {
  return works.first(team, 'groupId = ? AND lastMessageId IS NOT NULL ORDER BY rowid DESC', groupId)
}

export function assignmentsOf(team: Team, workId: string): AssignmentRow[] {
  return assignments.where(team, 'workId = ? ORDER BY rowid', workId)
}

/** Changes a work in a way that makes open forms on it stale. */
export function reviseWork(team: Team, workId: string, patch: Partial<WorkRow> = {}): WorkRow {
  return works.update(team, workId, {
    ...patch,
    revision: works.get(team, workId).revision + 1,
    touchedAt: team.clock.now(),
  })
}

export function outdateBrief(team: Team, workId: string): void {
  const { brief } = works.get(team, workId)
  works.update(team, workId, { brief: brief && { ...brief, outdated: true }, touchedAt: team.clock.now() })
}

export function tellCaptain(team: Team, groupId: string, text: string, urgency?: 'urgent'): void {
  tidings.insert(team, { groupId, text, urgent: urgency === 'urgent', dispatchId: null })
}

/** New orders, or a failed check or review, can send an assignment back to `pending` from anywhere. */
const NEXT_STATES: Record<AssignmentState, AssignmentState[]> = {
  draft: [],
  pending: ['running', 'needs-decision'],
  running: ['reviewing', 'needs-decision', 'needs-human'],
  reviewing: ['merging', 'done', 'needs-decision', 'needs-human'],
  merging: ['reviewing', 'done', 'needs-decision', 'needs-human'],
  done: ['reviewing', 'needs-human'],
  'needs-decision': ['reviewing', 'needs-human'],
  'needs-human': ['reviewing'],
}

/** The only way that an assignment changes state. */
export function moveAssignment(
  team: Team,
  id: string,
  state: AssignmentState,
  patch: Partial<AssignmentRow> = {},
): AssignmentRow {
  const from = assignments.get(team, id).state
  if (state !== from && state !== 'pending' && !NEXT_STATES[from].includes(state)) {
    throw new Error(`The assignment ${id} can't go from ${from} to ${state}.`)
  }
  // What the human accepted was a result. If that has to be made again or can't be merged, the acceptance lapses.
  const keepsResult = state === 'reviewing' || state === 'merging' || state === 'done'
  return assignments.update(team, id, { ...patch, state, ...(!keepsResult && { accepted: false }) })
}

export function checkPassed({ checkRun }: Assignment): boolean {
  return checkRun?.exitCode === 0
}
