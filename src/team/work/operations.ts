// What `cohort_command` can change. The caller is the dispatch whose turn made the call, never an argument.
import * as z from 'zod'
import { refused } from '../../contract/errors.ts'
import { filledText, text } from '../../contract/fields.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { dispatches, openDispatches, type DispatchRow } from '../dispatch/store.ts'
import { messages, postMessage } from '../groups/messages.ts'
import { groups } from '../groups/store.ts'
import { notify } from '../notifications.ts'
import { createTask } from '../progress/tasks.ts'
import type { Team } from '../team.ts'
import { advanceWork } from './advance.ts'
import { completionBlockers } from './completion.ts'
import { reopen } from './orders.ts'
import { checkDependencies, findAssignment, placeOrder } from './plan.ts'
import { currentWork, inputs, moveAssignment, reviseWork, works, type WorkRow } from './store.ts'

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
  z.object({ op: z.literal('open'), goal: filledText, missing: text.optional(), later: z.boolean().optional() }),
  z.object({ op: z.literal('classify'), as: z.enum(['question', 'change']), message: z.int().optional() }),
  z.object({ op: z.literal('acknowledge'), key: key.optional() }),
  z.object({ op: z.literal('draft'), ...order }),
  z.object({ op: z.literal('assign'), ...order }),
  z.object({ op: z.literal('brief'), progress: filledText, next: text.default(''), obstacles: text.default('') }),
  z.object({ op: z.literal('report'), report: filledText, sources: z.array(key).default([]) }),
  z.object({ op: z.literal('ask'), question: filledText }),
  z.object({ op: z.literal('complete'), report: filledText }),
  z.object({ op: z.literal('result'), status: z.enum(['done', 'partial', 'blocked']), summary: filledText }),
  z.object({ op: z.literal('assess'), verdict: z.enum(['approve', 'reject']), reasons: filledText }),
  z.object({ op: z.literal('read') }),
])
export type Operation = z.infer<typeof operation>
type Of<Op extends Operation['op']> = Extract<Operation, { op: Op }>

export const CAPTAIN_OPS = [
  'open',
  'classify',
  'acknowledge',
  'draft',
  'assign',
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

/** Applies a whole call, inside the caller's transaction, so that a refusal stores none of it. */
export function applyOperations(
  team: Team,
  dispatchId: string,
  operations: Operation[],
  withShell: ReadonlySet<string>,
): void {
  const { groupId, kind } = dispatches.get(team, dispatchId)
  const allowed = OPS_OF_KIND[kind] ?? ['read']
  for (const each of operations) {
    if (!allowed.includes(each.op))
      throw refused(`"${each.op}" is not yours to send in this turn. Yours are: ${allowed.join(', ')}.`)
    apply(team, dispatches.get(team, dispatchId), each, withShell)
  }
  const work = currentWork(team, groupId)
  if (!work || kind !== 'captain') return
  checkDependencies(team, work)
  const [unhandled] = inputs.where(team, "groupId = ? AND state <> 'undelivered'", groupId)
  if (unhandled && endsTurn(operations) && !(unhandled.state === 'change' && work.question !== null)) {
    throw refused(
      unhandled.state === 'change'
        ? 'Add {"op":"acknowledge"} to this call, to say that your plan covers the human\'s change.'
        : `First classify the human's message ${unhandled.id}: begin this call with {"op":"classify","as":"question"}, or with "as":"change" and {"op":"acknowledge"}.`,
    )
  }
  advanceWork(team, groupId)
}

function apply(team: Team, dispatch: DispatchRow, each: Operation, withShell: ReadonlySet<string>): void {
  if (each.op === 'read') return
  if (each.op === 'open') return open(team, dispatch, each)
  const work = currentWork(team, dispatch.groupId)
  if (!work) throw refused('No work is open. Begin the call with {"op":"open","goal":…}, or just answer in text.')
  switch (each.op) {
    case 'classify':
      return classify(team, work, each)
    case 'acknowledge':
      return acknowledge(team, work, each)
    case 'draft':
    case 'assign':
      return placeOrder(team, work, each, withShell)
    case 'brief':
      return void works.update(team, work.id, {
        brief: { progress: each.progress, next: each.next, obstacles: each.obstacles, outdated: false },
      })
    case 'report':
      return report(team, work, each)
    case 'ask':
      return ask(team, dispatch, work, each)
    case 'complete': {
      const blockers = completionBlockers(team, work, ({ id }) => id === dispatch.id)
      if (blockers.length > 0) throw refused(`The work can't be completed. ${blockers.join(' ')}`)
      reopen(team, work.id)
      return void dispatches.update(team, dispatch.id, { handIn: { report: each.report } })
    }
    case 'result':
      return void dispatches.update(team, dispatch.id, {
        handIn: { result: { status: each.status, summary: each.summary } },
      })
    case 'assess':
      return void dispatches.update(team, dispatch.id, {
        handIn: { assessment: { verdict: each.verdict, reasons: each.reasons } },
      })
  }
}

function open(team: Team, dispatch: DispatchRow, { goal, missing, later }: Of<'open'>): void {
  const { groupId, discussionId, agentId, sourceMessageId } = dispatch
  if (!later && currentWork(team, groupId)) {
    throw refused(
      'A work is already open. Classify the message as a change to it, or add "later":true to save this goal as a task.',
    )
  }
  inputs.remove(team, "groupId = ? AND state = 'unclassified'", groupId)
  if (later)
    return void createTask(team, {
      groupId,
      messageId: sourceMessageId,
      ownerId: agentId,
      title: headline(goal),
      description: goal,
    })
  const { worktrees, workspace } = groups.get(team, groupId).settings
  const { id: workId } = works.insert(team, {
    id: team.newId('work'),
    groupId,
    discussionId,
    goal,
    changes: [],
    missing: missing ?? null,
    status: 'open',
    brief: null,
    reports: [],
    question: null,
    finalReport: null,
    needsAcceptance: false,
    acceptedAt: null,
    repository: worktrees ? workspace : null,
    applied: false,
    revision: 0,
    lastMessageId: null,
    touchedAt: team.clock.now(),
  })
  // A turn queued for a message that came meanwhile now belongs to the work too.
  for (const { id, kind, state } of openDispatches(team, groupId)) {
    if (kind === 'captain')
      dispatches.update(team, id, { workId, discussionId, free: state === 'queued' ? true : undefined })
  }
}

function classify(team: Team, work: WorkRow, { as, message }: Of<'classify'>): void {
  const unclassified = inputs.where(team, "groupId = ? AND state = 'unclassified'", work.groupId)
  const chosen = unclassified.filter(({ id }) => id === (message ?? id))
  if (message !== undefined && chosen.length === 0 && unclassified.length > 0) {
    throw refused(
      `Message ${message} doesn't wait to be classified. These do: ${unclassified.map(({ id }) => id).join(', ')}.`,
    )
  }
  for (const { id } of chosen) {
    if (as === 'question') {
      inputs.remove(team, 'id = ?', id)
      continue
    }
    inputs.update(team, id, { state: 'change' })
    const { text: words, author } = messages.get(team, id)
    const { changes, question } = works.get(team, work.id)
    // A model can relay a change, but only the human's own words answer a question.
    const isOwnWords = author.kind === 'human' && (author.via === undefined || author.via.startsWith('channel:'))
    works.update(team, work.id, { changes: [...changes, words], question: isOwnWords ? null : question })
    reopen(team, work.id)
  }
}

function acknowledge(team: Team, work: WorkRow, { key: judged }: Of<'acknowledge'>): void {
  if (judged === undefined) return void inputs.remove(team, "groupId = ? AND state = 'change'", work.groupId)
  const assignment = findAssignment(team, work, judged)
  if (assignment?.state !== 'needs-decision' || assignment.result?.status !== 'partial' || assignment.held) {
    throw refused(`"${judged}" has no partial result to judge. To have it finished, assign what is left.`)
  }
  // Its check and review still have to pass.
  moveAssignment(team, assignment.id, 'reviewing')
}

function report(team: Team, work: WorkRow, { report: stage, sources }: Of<'report'>): void {
  const unknown = sources.find((source) => !findAssignment(team, work, source)?.result)
  if (unknown) throw refused(`"${unknown}" is not the key of an assignment with a result. Cite only those.`)
  works.update(team, work.id, { reports: [...work.reports, { text: stage, sources }] })
}

function ask(
  team: Team,
  { id: dispatchId, agentId, groupId }: DispatchRow,
  work: WorkRow,
  { question }: Of<'ask'>,
): void {
  reviseWork(team, work.id, { question })
  postMessage(team, { groupId, author: { kind: 'agent', agentId }, text: question, dispatchId })
  notify(team, groupId, 'question', say(question, question))
}
