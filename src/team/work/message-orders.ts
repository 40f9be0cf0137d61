// What a captain is told to do with the human's messages.
import { inState } from './rules/inbox.ts'
import type { Inbox } from './rules/work.ts'

const ONE_BY_ONE = 'Handle each by itself, with an op that names it in "message". Text alone handles none.'
const FOLLOW_UP =
  'If it corrects, extends or builds on a work\'s result, add "follows" with that work\'s number, so that it starts from that result.'

/** For the captain of a work. `hasOthers` says that works are open or queued beside it. */
export function ordersInWork(inbox: Inbox, hasOthers: boolean): string {
  const ids = inState(inbox, 'unclassified').map(({ messageId }) => messageId)
  if (ids.length === 0) {
    const hasChange = inState(inbox, 'change').length > 0 || inbox.notes.some(({ weight }) => weight === 'change')
    return hasChange
      ? 'Assignments that haven\'t started wait until you "acknowledge" the human\'s change. In the same call, "assign" or "drop" whatever must differ.'
      : ''
  }
  return lines([
    `Assignments that haven't started wait until you handle the human's message ${ids.join(', ')}. Make one cohort_command call, by what it is:`,
    '- A question: "answer" alone.',
    '- A change to what this work must deliver, or a part of it to skip: "classify" as "change", "acknowledge", "assign" or "drop" whatever must differ, and "answer" to say what you did.',
    `- A further goal, wanted afterwards, separately or as another job: "open" with "later":true, then "answer". It is no change, so don't classify or assign it. ${FOLLOW_UP}`,
    hasOthers && '- A change or an answer for another open or queued work: "place".',
    ids.length > 1 && ONE_BY_ONE,
  ])
}

/** For the group's own captain. In a group that has had no work, its rules say all there is to say. */
export function ordersOutsideWork(inbox: Inbox, others: 'none' | 'ended' | 'live', hasRoom: boolean): string {
  const count = inState(inbox, 'unclassified').length
  return lines([
    ...inbox.notes.map(({ text }) => text),
    others === 'live' ? 'None of these works is yours.' : 'No work is open.',
    others !== 'none' && 'Make one cohort_command call, by what the new message is:',
    others !== 'none' &&
      '- A question: "answer", from what stands above. "read" has more of a work, and finds older ones.',
    others === 'live' && '- A change or an answer for an open or queued work: "place".',
    others !== 'none' &&
      `- A goal, which a request for more of an ended work is too: "open" with ${hasRoom ? 'the whole plan' : '"later":true and no plan, since nothing more can start now, then "answer"'}. ${FOLLOW_UP} Members know nothing of other works, so name the files.`,
    count > 1 && `Several messages wait. ${ONE_BY_ONE}`,
  ])
}

function lines(all: (string | false)[]): string {
  return all.filter(Boolean).join('\n')
}
