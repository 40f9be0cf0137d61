// What `cohort_command` can change. The caller is the dispatch whose turn made the call, never an argument.
import * as z from 'zod'
import { refused } from '../../contract/errors.ts'
import { filledText, text } from '../../contract/fields.ts'
import type { HandIn } from '../../contract/work.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import { memberByHandle } from '../groups/store.ts'
import type { Team } from '../team.ts'
import type { Order } from './rules/events.ts'
import { changeScope, openWork } from './shell.ts'

const key = z.string().trim().min(1).max(60)
const order = {
  key,
  owner: z.string().optional(),
  requirements: filledText.optional(),
  after: z.array(key).optional(),
  reviewer: z.string().optional(),
  check: filledText.optional(),
}

export const operation = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('open'),
    goal: filledText,
    missing: text.optional(),
    later: z.boolean().optional(),
    message: z.int().optional(),
  }),
  z.object({ op: z.literal('classify'), as: z.enum(['question', 'change']), message: z.int().optional() }),
  z.object({ op: z.literal('acknowledge'), key: key.optional() }),
  z.object({ op: z.literal('draft'), ...order }),
  z.object({ op: z.literal('assign'), ...order }),
  z.object({ op: z.literal('drop'), key }),
  z.object({ op: z.literal('brief'), progress: filledText, next: text.default(''), obstacles: text.default('') }),
  z.object({ op: z.literal('report'), report: filledText, sources: z.array(key).default([]) }),
  z.object({ op: z.literal('ask'), question: filledText }),
  z.object({ op: z.literal('complete'), report: filledText }),
  z.object({ op: z.literal('result'), status: z.enum(['done', 'partial', 'blocked']), summary: filledText }),
  z.object({ op: z.literal('assess'), verdict: z.enum(['approve', 'reject']), reasons: filledText }),
  z.object({ op: z.literal('read') }),
])
export type Operation = z.infer<typeof operation>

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

/** Applies a whole call, inside the caller's transaction. `withShell` holds the members who could run a check. */
export function applyOperations(team: Team, dispatchId: string, operations: Operation[], withShell: string[]): void {
  const dispatch = dispatches.get(team, dispatchId)
  const allowed = OPS_OF_KIND[dispatch.kind] ?? ['read']
  const foreign = operations.find(({ op }) => !allowed.includes(op))
  if (foreign) throw refused(`"${foreign.op}" is not yours to send in this turn. Yours are: ${allowed.join(', ')}.`)

  let orders: Order[] = []
  const give = (): void => {
    changeScope(team, dispatches.get(team, dispatchId), { type: 'commanded', orders }, dispatchId)
    orders = []
  }
  for (const each of operations) {
    if (each.op === 'open' && !each.later) {
      if (orders.length > 0) give()
      openWork(team, dispatch, each)
    } else orders.push(...toOrders(team, dispatch.groupId, each, withShell))
  }
  if (orders.length > 0) give()
  const handIn = operations.map(toHandIn).findLast(Boolean)
  if (handIn) dispatches.update(team, dispatchId, { handIn })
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
