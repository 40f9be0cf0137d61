// When a captain is woken, and what becomes of the messages to it.
import { refused } from '../../../contract/errors.ts'
import { say, type Phrase } from '../../../contract/phrase.ts'
import type { Ending, InboxEvent, Order } from './events.ts'
import type { Effect, Handling, Inbox, Note, Request, Settings, Step } from './work.ts'

type Halt = Extract<Inbox['captain'], { is: 'halted' }>

const REMINDER =
  'Your reply in text handled none of the messages, though the human has seen it. Call cohort_command now, with an op for each.'

export function emptyInbox(): Inbox {
  return { captain: { is: 'idle' }, requests: [], notes: [], mandate: false, reminded: false }
}

/** The transition function of a group's own inbox. It has no plan, so a message needs only a work or an answer. */
export function decideInbox(before: Inbox, event: InboxEvent, settings: Settings): { inbox: Inbox; effects: Effect[] } {
  const inbox = structuredClone(before)
  const effects: Effect[] = []
  if (event.type !== 'commanded') applyToInbox(inbox, effects, event, false)
  else {
    for (const order of event.orders) {
      if (!obeyOnMessage(inbox, effects, order)) {
        throw refused(
          'You have no work open. For a goal, begin the call with {"op":"open","goal":…}. For a change to a work that is open or queued, "place" the message. Or just "answer".',
        )
      }
    }
    if (!event.opensNext) requireAllClassified(inbox)
  }
  if (inbox.captain.is === 'called') haltIfUnavailable(inbox, effects, settings)
  return { inbox, effects }
}

/** The captain's turn that a message or the human has asked for, if any. One turn serves all that piles up. */
export function calledTurn({ captain }: Inbox, { captainId }: Settings): Step | null {
  if (captain.is !== 'called') return null
  const { messageId, free } = captain
  return { kind: 'captain', agentId: captainId, assignmentId: null, attempt: null, sourceMessageId: messageId, free }
}

/** Where there is a plan that `canChange`, an answer in text is not enough: the message has to be classified. */
export function applyToInbox(inbox: Inbox, effects: Effect[], event: InboxEvent, canChange: boolean): void {
  switch (event.type) {
    case 'message':
      inbox.requests.push({ ...event.request, state: 'unread' })
      return call(inbox, event.request.messageId, !event.passedOn && event.request.firstHand)
    case 'started':
      inbox.captain = { is: 'idle' }
      return
    case 'read':
      inbox.captain = { is: 'idle' }
      for (const request of inbox.requests) if (request.state === 'unread') request.state = 'unclassified'
      for (const note of inbox.notes) note.read = true
      return
    case 'returned':
      return call(inbox, event.step.sourceMessageId, event.step.free)
    case 'ended':
      return endTurn(inbox, effects, event.step, event.ending, canChange)
    case 'continued':
      if (inbox.captain.is === 'halted') call(inbox, null, false)
      return
    case 'stopped':
      handle(inbox, effects, inbox.requests, 'dropped')
      return void Object.assign(inbox, emptyInbox())
    case 'restarted':
      if (inbox.captain.is === 'called') inbox.captain.free = false
  }
}

export function call(inbox: Inbox, messageId: number | null, free: boolean): void {
  const { captain } = inbox
  if (free || captain.is !== 'called' || !captain.free) inbox.captain = { is: 'called', messageId, free }
}

export function tell(inbox: Inbox, text: string, weight: Note['weight'] = 'news'): void {
  inbox.notes.push({ text, weight, read: false })
}

/** Whether what hasn't started has to wait for the captain. */
export function holdsPlan({ requests, notes }: Inbox): boolean {
  return requests.length > 0 || notes.some(({ weight }) => weight === 'change')
}

export function inState({ requests }: Inbox, state: Request['state']): Request[] {
  return requests.filter((request) => request.state === state)
}

/** The unclassified message that an operation means, if one is left. None is ever handled because another was. */
export function meantBy(inbox: Inbox, messageId: number | undefined): Request[] {
  const unclassified = inState(inbox, 'unclassified')
  if (messageId === undefined && unclassified.length > 1)
    throw refused(
      `Several messages wait: ${idsOf(unclassified)}. Give each an op of its own, and say which message it is in "message".`,
    )
  const meant = unclassified.filter((request) => request.messageId === (messageId ?? request.messageId))
  if (meant.length === 0 && unclassified.length > 0)
    throw refused(`Message ${messageId} doesn't wait to be classified. These do: ${idsOf(unclassified)}.`)
  return meant
}

/**
 * A call that ends the turn must leave no message of the human's lying. Nor may one that handles a message where text
 * can answer, since the text would then be taken for the answer to the one that is left.
 */
export function requireAllClassified(inbox: Inbox): void {
  const [{ messageId } = {}] = inState(inbox, 'unclassified')
  if (messageId === undefined) return
  throw refused(
    `First classify the human's message ${messageId}, in this same call: {"op":"answer","message":${messageId},"text":…} for a question, {"op":"classify","as":"change","message":${messageId}} and {"op":"acknowledge"} for a change, or "open" with "later" for a further goal.`,
  )
}

export function handle(inbox: Inbox, effects: Effect[], requests: Request[], as: Handling): void {
  for (const { messageId } of requests) effects.push({ type: 'handled', messageId, as })
  inbox.requests = inbox.requests.filter((request) => !requests.includes(request))
}

/** The orders that need no work. False for any other. */
export function obeyOnMessage(inbox: Inbox, effects: Effect[], order: Order): boolean {
  switch (order.op) {
    case 'answer':
      effects.push({ type: 'captain-says', text: order.text, inItsTurn: true })
      return true
    case 'classify':
      if (order.as === 'question') handle(inbox, effects, meantBy(inbox, order.message), 'answered')
      return order.as === 'question'
    case 'enqueue': {
      const { goal, follows, message } = order
      // One message can hold several goals, and the first of them has handled it.
      const isHandled =
        message !== undefined && !inState(inbox, 'unclassified').some(({ messageId }) => messageId === message)
      const meant = isHandled ? [] : meantBy(inbox, message)
      handle(inbox, effects, meant, 'taken')
      effects.push({ type: 'enqueue', goal, follows, messageId: meant[0]?.messageId ?? null })
      return true
    }
    case 'place': {
      const [request] = meantBy(inbox, order.message)
      if (!request) throw refused('No message waits to be placed. Leave that "place" out.')
      inbox.requests = inbox.requests.filter((other) => other !== request)
      effects.push({ type: 'pass-on', request, workId: order.workId })
      return true
    }
    default:
      return false
  }
}

export function haltIfUnavailable(inbox: Inbox, effects: Effect[], { available, captainId }: Settings): void {
  if (available.includes(captainId)) return
  const reason = say(
    'The captain is disabled. Enable it or choose another, then continue.',
    '队长已停用。请启用它或另选队长，然后继续。',
  )
  halt(inbox, effects, 'unavailable', reason)
}

export function halt(inbox: Inbox, effects: Effect[], cause: Halt['cause'], reason: Phrase): void {
  inbox.captain = { is: 'halted', cause, reason }
  effects.push({ type: 'notice', text: reason }, { type: 'notification', kind: 'attention', text: reason })
}

function endTurn(inbox: Inbox, effects: Effect[], step: Step, ending: Ending, canChange: boolean): void {
  const { state, reason, hasStarted } = ending
  // A turn that was cancelled before it started takes its call with it.
  const isCalledAgain = inbox.captain.is === 'called' && hasStarted
  if (state === 'completed') {
    const wasReminded = inbox.notes.some(({ text, read }) => read && text === REMINDER)
    inbox.notes = inbox.notes.filter(({ read, weight }) => !read || weight === 'change')
    inbox.mandate &&= isCalledAgain
    if (!canChange) takeTextAsAnswer(inbox, effects, step, wasReminded)
  } else if (state === 'interrupted' || ending.sequel === 'carry-on') call(inbox, step.sourceMessageId, false)
  else if (!isCalledAgain) {
    // The run's own end has been announced, so this needs no notice.
    const text = say(`The captain's turn did not end well. ${reason?.en}`, `队长的这一轮未正常结束。${reason?.zh}`)
    inbox.captain = { is: 'halted', cause: 'failed', reason: text }
  }
}

/** Text answers a single message. Of several it can't say which it meant, so they all go on waiting. */
function takeTextAsAnswer(inbox: Inbox, effects: Effect[], { sourceMessageId }: Step, wasReminded: boolean): void {
  const waiting = inState(inbox, 'unclassified')
  const count = waiting.length
  if (count <= 1) return handle(inbox, effects, waiting, 'answered')
  const isCalled = inbox.captain.is === 'called'
  if (wasReminded && !isCalled) {
    const reason = say(
      `The captain only replied in text to your ${count} messages, even after a reminder, and acted on none. They are kept: continue to have it try again.`,
      `提醒之后，队长对你的 ${count} 条消息仍然只作了文字回复，一条也没有处理。消息已保留，继续即可让它再试。`,
    )
    return halt(inbox, effects, 'unhandled', reason)
  }
  tell(inbox, REMINDER, 'decision')
  if (!isCalled) call(inbox, sourceMessageId, false)
}

function idsOf(requests: Request[]): string {
  return requests.map(({ messageId }) => messageId).join(', ')
}
