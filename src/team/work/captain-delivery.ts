// The message that starts a captain's turn: the talk that led up to it, what is new, and the state of the work.
import type { Message } from '../../contract/groups.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { roomFor, withUnseenMessages } from '../dispatch/delivery.ts'
import type { Composed, ModelInfo } from '../dispatch/kinds.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages } from '../groups/messages.ts'
import { listConclusions } from '../progress/conclusions.ts'
import { quoteConclusion } from '../prompts/conclusions.ts'
import type { Session } from '../sessions/store.ts'
import { hasRoom } from './admission.ts'
import { nextNumber } from './enqueue.ts'
import { ordersOutsideWork } from './message-orders.ts'
import { describeOtherWorks } from './overview.ts'
import { captainOrders } from './prompts.ts'
import { inState } from './rules/inbox.ts'
import { liveWorks, loadInbox, works } from './store.ts'

const CONCLUSIONS_SHOWN = 3
/**
 * Its own thread, and the group's talk that waits for no other captain. It hears of a work's results through their
 * evidence, and gets conclusions apart.
 */
const CAPTAINS_MESSAGES = `(workId = ? OR (workId IS NULL AND NOT EXISTS (
    SELECT 1 FROM requests WHERE requests.id = messages.id AND state IN ('unread', 'unclassified')
  ))) AND (author ->> 'kind' = 'human' OR (about ->> 'kind' IS NOT 'conclusion'
    AND EXISTS (SELECT 1 FROM dispatches WHERE dispatches.id = dispatchId AND dispatches.workId IS NULL)))`

export function composeForCaptain(
  team: Team,
  dispatch: DispatchRow,
  session: Session,
  model: ModelInfo,
  project: string,
): Composed {
  const total = roomFor(team, model)
  const conclusions = unseenConclusions(team, dispatch.groupId, session, total / 4)
  const waiting = inState(loadInbox(team, dispatch), 'unclassified').map(({ messageId }) => messageId)
  const isFirstTurn = !dispatches.first(team, 'sessionId = ? AND id <> ?', session.id, dispatch.id)
  const origin = isFirstTurn ? works.find(team, dispatch.workId)?.sourceMessageId : null
  const always = Array.from(new Set([...waiting, origin ?? []].flat()), (id) => messages.get(team, id))
  const longest = Math.max(0, ...always.map(({ text }) => text.length))
  const ordersRoom = total * (isFirstTurn ? 0.75 : 0.5) - 3000 - project.length - conclusions.length / 2
  const ask = paragraphs([
    conclusions,
    project,
    describeSituation(team, dispatch, Math.floor(ordersRoom), isFirstTurn || waiting.length > 0),
  ])
  const framing = {
    ask,
    // The first message gets half of this. Only a long one of those that wait is worth more than half the room.
    room: Math.min(total - ask.length - 2000, Math.max(total / 2 - conclusions.length, 2 * longest)),
    among: [CAPTAINS_MESSAGES, dispatch.workId] as [string, string | null],
    always: always.toSorted((a, b) => b.text.length - a.text.length),
    isNew: ({ id }: Message) => waiting.includes(id) || id === dispatch.sourceMessageId,
  }
  return withUnseenMessages(team, dispatch, session, model, framing)
}

/** The other works matter to a first plan and to a message, and to no other turn. */
function describeSituation(team: Team, dispatch: DispatchRow, room: number, withOthers: boolean): string {
  const { groupId, workId } = dispatch
  const others = withOthers ? describeOtherWorks(team, dispatch, workId === null ? room : Math.floor(room * 0.4)) : ''
  const hasLive = others !== '' && liveWorks(team, groupId).some(({ id }) => id !== workId)
  const hasMessage = inState(loadInbox(team, dispatch), 'unclassified').length > 0
  const next = hasMessage && `The next goal that you open will be work ${nextNumber(team, groupId)}.`
  if (workId === null) {
    const kinds = hasLive ? 'live' : others ? 'ended' : 'none'
    return paragraphs([others, next, ordersOutsideWork(loadInbox(team, dispatch), kinds, hasRoom(team, groupId))])
  }
  const own = withOthers && `You are the captain of work ${works.get(team, workId).number}.`
  return paragraphs([others, next, own, captainOrders(team, workId, room - others.length, hasLive)])
}

/** They have room of their own, so that no amount of later talk crowds them out. */
function unseenConclusions(team: Team, groupId: string, { seenMessageId }: Session, room: number): string {
  const since = messages.find(team, seenMessageId)?.createdAt ?? -Infinity
  const unseen = listConclusions(team, groupId, CONCLUSIONS_SHOWN).filter(({ createdAt }) => createdAt > since)
  if (unseen.length === 0) return ''
  const quoted = unseen.map((conclusion, index) =>
    quoteConclusion(team, conclusion, Math.floor(room / (index === 0 ? 2 : 5))),
  )
  return [
    'What the group has concluded, newest first. Owners are not shown it, so put what binds them in the goal or their requirements.',
    ...quoted,
  ].join('\n')
}
