// Reads and writes a work as one aggregate.
import { isDeepStrictEqual } from 'node:util'
import type { Author } from '../../contract/groups.ts'
import { projectOf } from '../../contract/proof.ts'
import { Table } from '../../store/table.ts'
import { openDispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages } from '../groups/messages.ts'
import { groups, isAvailable } from '../groups/store.ts'
import { emptyInbox } from './rules/inbox.ts'
import type { Assignment, Handling, Inbox, Request, Settings, Step, Work } from './rules/work.ts'

export interface WorkRow extends Omit<Work, 'inbox' | 'assignments' | 'active' | 'settings'> {
  /** Whose allowance its runs use. */
  discussionId: string
  /** The group's newest message when the work closed, which is where the next captain starts reading. */
  lastMessageId: number | null
  touchedAt: number
}

/** Whose an inbox or a dispatch is: a work's or, with no `workId`, the group's own. */
export interface Scope {
  groupId: string
  workId: string | null
}

/** A message to a captain. It outlasts its handling, so that a task or routine can follow what came of it. */
interface RequestRow extends Scope {
  /** The message's id. */
  id: number
  state: Request['state'] | Handling
  /** The captain's turn that handled it. */
  dispatchId: string | null
}

export const works = new Table<WorkRow>({
  name: 'works',
  noun: 'work',
  topic: 'work',
  work: 'id',
  json: ['changes', 'brief', 'reports', 'chores', 'deleted', 'project', 'ownChecks', 'proof'],
  flags: ['needsAcceptance', 'applied'],
})
export const assignments = new Table<Assignment>({
  name: 'assignments',
  noun: 'assignment',
  topic: 'work',
  json: [
    'after',
    'locks',
    'basis',
    'result',
    'checkRun',
    'review',
    'paths',
    'kept',
    'undoneRuns',
    'undonePaths',
    'objections',
  ],
  flags: ['held', 'approved', 'accepted'],
})
export const requests = new Table<RequestRow>({ name: 'requests', noun: 'request', topic: 'work' })
const inboxes = new Table<Scope & Omit<Inbox, 'requests'> & { id: string }>({
  name: 'inboxes',
  noun: 'inbox',
  topic: 'work',
  json: ['captain', 'notes'],
  flags: ['mandate'],
})

const LIVE = "status NOT IN ('completed', 'stopped')"

/** The works that have not ended, oldest first, in one group or in all. */
export function liveWorks(team: Team, groupId?: string): WorkRow[] {
  // Left to itself, SQLite would walk the whole history to get this order.
  return groupId === undefined
    ? works.where(team, `${LIVE} AND groupId > '' ORDER BY +rowid`)
    : works.where(team, `${LIVE} AND groupId = ? ORDER BY +rowid`, groupId)
}

/** The work that a message in the group's chat goes to. */
export function currentWork(team: Team, groupId: string): WorkRow | undefined {
  return liveWorks(team, groupId)[0]
}

export function latestWork(team: Team, groupId: string): WorkRow | undefined {
  return works.first(team, 'groupId = ? ORDER BY rowid DESC', groupId)
}

export function lastClosedWork(team: Team, groupId: string): WorkRow | undefined {
  return works.first(team, `groupId = ? AND NOT ${LIVE} ORDER BY rowid DESC`, groupId)
}

export function assignmentsOf(team: Team, workId: string): Assignment[] {
  return assignments.where(team, 'workId = ? ORDER BY rowid', workId)
}

export function loadWork(team: Team, workId: string | null): Work {
  const { discussionId: _discussion, lastMessageId: _message, touchedAt: _time, ...row } = works.get(team, workId)
  const scope = { groupId: row.groupId, workId }
  return {
    ...row,
    inbox: loadInbox(team, scope),
    assignments: assignmentsOf(team, row.id),
    active: activeSteps(team, scope),
    settings: settingsOf(team, row.groupId),
  }
}

export function insertWork(team: Team, work: Work, discussionId: string): void {
  works.insert(team, { ...columnsOf(work), discussionId, lastMessageId: null, touchedAt: team.clock.now() })
  saveInbox(team, { groupId: work.groupId, workId: work.id }, emptyInbox(), work.inbox)
}

/** Writes only what differs, so that an event that changes nothing outdates no page. */
export function saveWork(team: Team, before: Work, after: Work): void {
  const earlier = new Map(before.assignments.map((assignment) => [assignment.id, assignment]))
  for (const assignment of after.assignments) {
    const known = earlier.get(assignment.id)
    if (!known) assignments.insert(team, assignment)
    else if (!isDeepStrictEqual(known, assignment)) assignments.update(team, assignment.id, assignment)
    earlier.delete(assignment.id)
  }
  for (const id of earlier.keys()) assignments.remove(team, 'id = ?', id)
  saveInbox(team, { groupId: after.groupId, workId: after.id }, before.inbox, after.inbox)
  if (!isDeepStrictEqual(before, after))
    works.update(team, after.id, { ...columnsOf(after), touchedAt: team.clock.now() })
}

export function loadInbox(team: Team, { groupId, workId }: Scope): Inbox {
  const { captain, notes, mandate } = inboxes.find(team, workId ?? groupId) ?? emptyInbox()
  const open = "groupId = ? AND state IN ('unread', 'unclassified', 'change') AND workId IS ? ORDER BY +id"
  return {
    captain,
    notes,
    mandate,
    requests: requests.where(team, open, groupId, workId).map(({ id, state }) => {
      const { text, author } = messages.get(team, id)
      return { messageId: id, state: state as Request['state'], text, firstHand: isFirstHand(author) }
    }),
  }
}

export function saveInbox(team: Team, scope: Scope, before: Inbox, after: Inbox): void {
  if (isDeepStrictEqual(before, after)) return
  const { requests: open, ...rest } = after
  inboxes.save(team, { id: scope.workId ?? scope.groupId, ...scope, ...rest })
  for (const { messageId: id, state } of open) requests.save(team, { id, ...scope, state, dispatchId: null })
}

export function settingsOf(team: Team, groupId: string): Settings {
  const { settings } = groups.get(team, groupId)
  const { leadId, memberIds, mode, planApproval } = settings
  return {
    project: projectOf(settings),
    captainId: leadId,
    available: memberIds.filter((agentId) => isAvailable(team, groupId, agentId)),
    commandMode: mode === 'command',
    planApproval,
    repeatsMax: team.config.maxWorkRecoveries,
  }
}

/** Oldest first. Without a work, these are the captain's turns that have none yet. */
export function openSteps(team: Team, { groupId, workId }: Scope): DispatchRow[] {
  return openDispatches(team, groupId).filter(
    (dispatch) => dispatch.workId === workId && (workId !== null || dispatch.kind === 'captain'),
  )
}

export function activeSteps(team: Team, scope: Scope): Step[] {
  return openSteps(team, scope).flatMap((dispatch) => (dispatch.state === 'queued' ? [] : toStep(dispatch)))
}

export function toStep({ kind, agentId, assignmentId, attempt, sourceMessageId, free }: DispatchRow): Step {
  return { kind: kind as Step['kind'], agentId, assignmentId, attempt, sourceMessageId, free }
}

/** A channel, such as a chat bridge, carries the human's own words. */
export function isFirstHand(author: Author): boolean {
  return author.kind === 'human' && (author.via === undefined || author.via.startsWith('channel:'))
}

function columnsOf(work: Work): Omit<WorkRow, 'discussionId' | 'lastMessageId' | 'touchedAt'> {
  const { inbox: _inbox, assignments: _assignments, active: _active, settings: _settings, ...columns } = work
  return columns
}
