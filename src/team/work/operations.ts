// What `cohort_command` can change. The caller is the dispatch whose turn made the call, never an argument.
import { refused } from '../../contract/errors.ts'
import type { Operation } from '../../contract/members.ts'
import type { HandIn } from '../../contract/work.ts'
import { amendDispatch, dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { memberByHandle } from '../groups/store.ts'
import { openWork } from './queue.ts'
import type { Order } from './rules/events.ts'
import { changeScope } from './shell.ts'
import { assignments } from './store.ts'

export const CAPTAIN_OPS = [
  'open',
  'classify',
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
const TURN_ENDING_OPS = new Set(['assign', 'result', 'assess', 'ask', 'complete'])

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
  const give = (): void => {
    changeScope(team, dispatches.get(team, dispatchId), { type: 'commanded', orders }, dispatchId)
    orders = []
  }
  for (const each of operations) {
    if (each.op === 'open' && !each.later) {
      if (orders.length > 0) give()
      openWork(team, dispatches.get(team, dispatchId), { goal: each.goal, missing: each.missing }, each.message)
    } else orders.push(...toOrders(team, dispatch.groupId, each, withShell))
  }
  if (orders.length > 0) give()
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

function toOrders(team: Team, groupId: string, each: Operation, withShell: string[]): Order[] {
  switch (each.op) {
    case 'open':
      return [{ op: 'save', goal: each.goal, message: each.message }]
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
