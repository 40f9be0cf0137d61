// One call of the captain's. A refusal anywhere in it stores none of it.
import { refused } from '../../../contract/errors.ts'
import { say } from '../../../contract/phrase.ts'
import { verify } from './attempts.ts'
import { completionBlockers, reopen } from './completion.ts'
import type { Order } from './events.ts'
import { handle, inState, meantBy, obeyOnMessage, requireAllClassified } from './inbox.ts'
import { checkDependencies, drop, placeOrder } from './plan.ts'
import { byKey, type Decision, type Work } from './work.ts'

type Of<Op extends Order['op']> = Extract<Order, { op: Op }>

export const TURN_ENDING_ORDERS: ReadonlySet<string> = new Set(['assign', 'answer', 'place', 'ask', 'complete'])

export function obeyCaptain(decision: Decision, orders: Order[]): void {
  const { work } = decision
  const waiting = work.inbox.requests.length
  for (const order of orders) obey(decision, order)
  checkDependencies(work)
  if (orders.some(({ op }) => TURN_ENDING_ORDERS.has(op))) requireAllHandled(work)
  else if (work.status === 'awaiting-acceptance' && work.inbox.requests.length < waiting)
    requireAllClassified(work.inbox)
}

function obey(decision: Decision, order: Order): void {
  const { work, effects } = decision
  if (obeyOnMessage(work.inbox, effects, order)) return
  switch (order.op) {
    case 'classify':
      return takeAsChange(work, order)
    case 'acknowledge':
      return order.key === undefined ? acknowledgeChanges(decision) : acknowledgeResult(work, order.key)
    case 'draft':
    case 'assign':
      return placeOrder(decision, order)
    case 'drop':
      return drop(work, order.key)
    case 'brief':
      work.brief = { progress: order.progress, next: order.next, obstacles: order.obstacles, outdated: false }
      return
    case 'report':
      return report(work, order)
    case 'ask':
      work.question = order.question
      work.inbox.reminded = false
      return void effects.push(
        { type: 'captain-says', text: order.question, inItsTurn: true },
        { type: 'notification', kind: 'question', text: say(order.question, order.question) },
      )
    case 'complete': {
      // The report is handed in, and takes effect if the turn ends well.
      const blockers = completionBlockers(work)
      if (blockers.length > 0) throw refused(`The work can't be completed. ${blockers.join(' ')}`)
      work.landing.draft = order.commit?.trim() || work.landing.draft
      return reopen(work)
    }
  }
}

function takeAsChange(work: Work, { message }: Of<'classify'>): void {
  for (const request of meantBy(work.inbox, message)) {
    request.state = 'change'
    work.inbox.reminded = false
    work.changes.push(request.text)
    reopen(work)
    // A model can relay a change, but only the human's own words answer a question or give a mandate.
    if (!request.firstHand) continue
    work.question = null
    work.inbox.mandate = true
  }
}

function acknowledgeChanges({ work: { inbox }, effects }: Decision): void {
  handle(inbox, effects, inState(inbox, 'change'), 'taken')
  inbox.notes = inbox.notes.filter(({ weight, read }) => weight !== 'change' || !read)
}

function acknowledgeResult(work: Work, key: string): void {
  const assignment = byKey(work, key)
  if (assignment?.state !== 'needs-decision' || assignment.result?.status !== 'partial' || !assignment.basis)
    throw refused(`"${key}" has no partial result to judge. To have it finished, assign what is left.`)
  if (assignment.held) throw refused(`${key} is the human's to decide now. Leave it as it is.`)
  verify(assignment)
}

function report(work: Work, { report: text, sources }: Of<'report'>): void {
  const unknown = sources.find((key) => !byKey(work, key)?.result)
  if (unknown) throw refused(`"${unknown}" is not the key of an assignment with a result. Cite only those.`)
  work.reports.push({ text, sources })
}

/** A change may wait for the answer to a question. */
function requireAllHandled({ inbox, question }: Work): void {
  requireAllClassified(inbox)
  const hasChange =
    inState(inbox, 'change').length > 0 || inbox.notes.some(({ weight, read }) => weight === 'change' && read)
  if (hasChange && question === null)
    throw refused('Add {"op":"acknowledge"} to this call, to say that your plan covers the human\'s change.')
}
