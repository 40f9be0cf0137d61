// What `cohort_command` can change. The caller is the dispatch whose turn made the call, never an argument.
import { refused } from '../../contract/errors.ts'
import type { Operation } from '../../contract/members.ts'
import type { HandIn } from '../../contract/work.ts'
import { amendDispatch, dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { memberByHandle } from '../groups/store.ts'
import { followedWork } from './enqueue.ts'
import { announcePlan } from './plan-notice.ts'
import { openWork } from './queue.ts'
import { TURN_ENDING_ORDERS } from './rules/captain.ts'
import type { Order } from './rules/events.ts'
import { inState } from './rules/inbox.ts'
import { isClosed } from './rules/work.ts'
import { changeScope } from './shell.ts'
import { assignmentsOf, loadInbox, workByNumber } from './store.ts'
import { assignments } from './store.ts'

type Of<Op extends Operation['op']> = Extract<Operation, { op: Op }>

export const CAPTAIN_OPS = [
  'open',
  'answer',
  'classify',
  'place',
  'acknowledge',
  'draft',
  'assign',
  'drop',
  'brief',
  'report',
  'ask',
  'complete',
  'read',
] as const
const OPS_OF_KIND: Partial<Record<DispatchRow['kind'], readonly Operation['op'][]>> = {
  captain: CAPTAIN_OPS,
  assignment: ['result', 'read'],
  review: ['assess', 'read'],
}
const TURN_ENDING_OPS = new Set([...TURN_ENDING_ORDERS, 'result', 'assess'])

export function endsTurn(operations: Operation[]): boolean {
  return operations.some(({ op }) => TURN_ENDING_OPS.has(op))
}

/** Applies a whole call. `withShell` holds the members who could run a check. */
export function applyOperations(team: Team, dispatch: DispatchRow, operations: Operation[], withShell: string[]): void {
  const dispatchId = dispatch.id
  if (dispatch.handIn) throw refused('You have already handed in. Your turn is over.')
  const allowed = OPS_OF_KIND[dispatch.kind] ?? ['read']
  const foreign = operations.find(({ op }) => !allowed.includes(op))
  if (foreign) throw refused(`"${foreign.op}" is not yours to send in this turn. Yours are: ${allowed.join(', ')}.`)
  for (const each of operations) if (each.op === 'result' || each.op === 'assess') requireOwn(team, dispatch, each.key)

  let orders: Order[] = []
  const give = (opensNext: boolean): void => {
    changeScope(team, dispatches.get(team, dispatchId), { type: 'commanded', orders, opensNext }, dispatchId)
    const keys = orders.flatMap((order) => (order.op === 'assign' ? order.key : []))
    announcePlan(team, dispatches.get(team, dispatchId), keys)
    orders = []
  }
  for (const each of operations) {
    if (each.op === 'open' && !each.later) {
      if (awaitsFirstPlan(team, dispatch)) continue
      if (orders.length > 0) give(true)
      const messageId = each.message ?? inState(loadInbox(team, dispatch), 'unclassified')[0]?.messageId ?? null
      const after = followedWork(team, dispatch.groupId, each.follows, messageId)
      const wanted = { goal: each.goal, missing: each.missing, after }
      openWork(team, dispatches.get(team, dispatchId), wanted, each.message)
    } else if (each.op === 'answer' && answersQuestion(each, operations))
      orders.push({ op: 'classify', as: 'question', message: each.message }, each)
    else orders.push(...toOrders(team, dispatch, each, withShell))
  }
  if (orders.length > 0) give(false)
  const handIn = operations.map(toHandIn).findLast(Boolean)
  if (handIn) amendDispatch(team, dispatchId, { handIn })
}

function requireOwn(team: Team, { assignmentId }: DispatchRow, named: string | undefined): void {
  const { key } = assignments.get(team, assignmentId)
  if (named === undefined || named.toLowerCase() === key.toLowerCase()) return
  throw refused(
    `This turn is for "${key}", not "${named}", so nothing was recorded. Do what "${key}" asks, and hand in for it.`,
  )
}

/** A work from the queue is open when its captain first sees it, so an `open` out of habit asks for nothing. */
function awaitsFirstPlan(team: Team, dispatch: DispatchRow): boolean {
  const { workId, sourceMessageId } = dispatch
  return workId !== null && sourceMessageId === null && assignmentsOf(team, workId).length === 0
}

/** Beside an operation that has dealt with its message, an `answer` only says what was done. */
function answersQuestion({ message }: Of<'answer'>, all: Operation[]): boolean {
  return !all.some(
    (other) =>
      (other.op === 'open' || other.op === 'classify' || other.op === 'place') &&
      (message === undefined || (other.message ?? message) === message),
  )
}

function toOrders(team: Team, dispatch: DispatchRow, each: Operation, withShell: string[]): Order[] {
  const { groupId } = dispatch
  switch (each.op) {
    case 'open':
      return [{ op: 'enqueue', goal: each.goal, follows: each.follows, message: each.message }]
    case 'place': {
      const work = workByNumber(team, groupId, each.work)
      if (work.id === dispatch.workId)
        throw refused(`Work ${each.work} is your own. "answer" or "classify" the message.`)
      if (isClosed(work))
        throw refused(`Work ${each.work} has ended. For more of it, "open" a goal with "follows":${each.work}.`)
      return [{ op: 'place', workId: work.id, message: each.message }]
    }
    case 'draft':
    case 'assign': {
      const { op, key: name, owner, reviewer, ...rest } = each
      const idOf = (handle?: string): string | undefined =>
        handle ? memberByHandle(team, groupId, handle).id : undefined
      const terms = { ...rest, ownerId: idOf(owner), reviewerId: idOf(reviewer) }
      return [{ op, key: name, id: team.newId('assignment'), terms, withShell }]
    }
    case 'result':
    case 'assess':
    case 'read':
      return []
    default:
      return [each]
  }
}

function toHandIn(each: Operation): HandIn | undefined {
  if (each.op === 'result') return { result: { status: each.status, summary: each.summary } }
  if (each.op === 'assess') return { assessment: { verdict: each.verdict, reasons: each.reasons } }
  return each.op === 'complete' ? { report: each.report } : undefined
}
