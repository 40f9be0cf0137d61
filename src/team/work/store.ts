// Reads and writes a work as one aggregate.
import { isDeepStrictEqual } from 'node:util'
import { refused } from '../../contract/errors.ts'
import type { Author } from '../../contract/groups.ts'
import { projectOf } from '../../contract/proof.ts'
import { Table } from '../../store/table.ts'
import { openDispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages } from '../groups/messages.ts'
import { groups, isAvailable } from '../groups/store.ts'
import { emptyInbox } from './rules/inbox.ts'
import {
  asPredecessor,
  type Assignment,
  type Handling,
  type Inbox,
  type Request,
  type Settings,
  type Step,
  type Work,
} from './rules/work.ts'

/** Where a work stands in its group's queue, talk and history. The rules have no use for it. */
export interface Placement {
  /** Whose allowance, budget and pause its runs have. */
  discussionId: string
  position: number
  /** The message that asked for it, if one did. */
  sourceMessageId: number | null
  /** The talk that led up to it begins after this message. */
  talkAfterId: number
  /** The group's newest message when the work closed, which is where the talk that leads to the next begins. */
  lastMessageId: number | null
  createdAt: number
  startedAt: number | null
  endedAt: number | null
  touchedAt: number
}

type Columns = Omit<Work, 'inbox' | 'assignments' | 'active' | 'settings' | 'predecessor'>
export type WorkRow = Columns & Placement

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
  hot: true,
  noun: 'work',
  topic: 'work',
  work: 'id',
  json: ['changes', 'brief', 'reports', 'chores', 'landing', 'deleted', 'project', 'ownChecks', 'proof'],
  flags: ['needsAcceptance', 'discarded'],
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
    'setup',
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
  hot: true,
  noun: 'inbox',
  topic: 'work',
  json: ['captain', 'notes'],
  flags: ['mandate', 'reminded'],
})

const LIVE = "status NOT IN ('completed', 'stopped')"

/** The works that have started and not ended, oldest first, in one group or in all. */
export function openWorks(team: Team, groupId?: string): WorkRow[] {
  // Left to itself, SQLite would walk the whole history to get this order.
  return groupId === undefined
    ? works.often(team, `${LIVE} AND status <> 'queued' AND groupId > '' ORDER BY +rowid`)
    : works.often(team, `${LIVE} AND status <> 'queued' AND groupId = ? ORDER BY +rowid`, groupId)
}

export function queuedWorks(team: Team, groupId: string): WorkRow[] {
  return works.often(team, "status = 'queued' AND groupId = ? ORDER BY position", groupId)
}

/** The open works, and then the queue. */
export function liveWorks(team: Team, groupId: string): WorkRow[] {
  return [...openWorks(team, groupId), ...queuedWorks(team, groupId)]
}

/** The one that closed last comes first. */
export function closedWorks(team: Team, groupId: string, limit: number): WorkRow[] {
  const clause = "status IN ('completed', 'stopped') AND groupId = ? ORDER BY lastMessageId DESC, rowid DESC LIMIT ?"
  return works.where(team, clause, groupId, limit)
}

export function onlyOpenWork(team: Team, groupId: string): WorkRow | undefined {
  const open = openWorks(team, groupId)
  return open.length === 1 ? open[0] : undefined
}

/** The work that a model means by `number`. */
export function workByNumber(team: Team, groupId: string, number: number): WorkRow {
  const work = works.first(team, 'groupId = ? AND number = ?', groupId, number)
  if (work) return work
  throw refused(`This group has no work ${number}. {"op":"read","search":…} finds one by its goal.`)
}

/** Where only one can be named: the newest that is open, or else the next to start, or else the last to end. */
export function latestWork(team: Team, groupId: string): WorkRow | undefined {
  return openWorks(team, groupId).at(-1) ?? queuedWorks(team, groupId)[0] ?? lastClosedWork(team, groupId)
}

export function lastClosedWork(team: Team, groupId: string): WorkRow | undefined {
  return closedWorks(team, groupId, 1)[0]
}

export function successorsOf(team: Team, workId: string): WorkRow[] {
  return works.where(team, '"after" = ?', workId)
}

export function assignmentsOf(team: Team, workId: string): Assignment[] {
  return assignments.often(team, 'workId = ? ORDER BY rowid', workId)
}

export function loadWork(team: Team, workId: string | null): Work {
  const row = works.get(team, workId)
  const scope = { groupId: row.groupId, workId }
  return {
    ...row,
    inbox: loadInbox(team, scope),
    assignments: assignmentsOf(team, row.id),
    active: activeSteps(team, scope),
    settings: settingsOf(team, row.groupId),
    predecessor: asPredecessor(works.find(team, row.after)),
  }
}

export function insertWork(team: Team, work: Work, placement: Placement): void {
  works.insert(team, { ...columnsOf(work), ...placement })
  saveInbox(team, { groupId: work.groupId, workId: work.id }, emptyInbox(), work.inbox)
}

export function deleteWork(team: Team, id: string): void {
  for (const request of requests.where(team, 'workId = ?', id))
    requests.update(team, request.id, { workId: null, state: 'dropped' })
  for (const message of messages.where(team, 'workId = ?', id)) messages.update(team, message.id, { workId: null })
  inboxes.remove(team, 'id = ?', id)
  works.remove(team, 'id = ?', id)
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
  const { captain, notes, mandate, reminded } = inboxes.find(team, workId ?? groupId) ?? emptyInbox()
  const open = "groupId = ? AND state IN ('unread', 'unclassified', 'change') AND workId IS ? ORDER BY +id"
  return {
    captain,
    notes,
    mandate,
    reminded,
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
    available: team.db.look(() => memberIds.filter((agentId) => isAvailable(team, groupId, agentId))),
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

function activeSteps(team: Team, scope: Scope): Step[] {
  return openSteps(team, scope).flatMap((dispatch) => (dispatch.state === 'queued' ? [] : toStep(dispatch)))
}

export function toStep({ kind, agentId, assignmentId, attempt, sourceMessageId, free }: DispatchRow): Step {
  return { kind: kind as Step['kind'], agentId, assignmentId, attempt, sourceMessageId, free }
}

/** A channel, such as a chat bridge, carries the human's own words. */
export function isFirstHand(author: Author): boolean {
  return author.kind === 'human' && (author.via === undefined || author.via.startsWith('channel:'))
}

function columnsOf(work: Work): Columns {
  const {
    inbox: _inbox,
    assignments: _assignments,
    active: _active,
    settings: _settings,
    predecessor: _predecessor,
    ...columns
  } = work
  return columns
}
