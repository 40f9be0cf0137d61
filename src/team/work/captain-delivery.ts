// The message that starts a captain's turn: the talk that led up to it, what is new, and the state of the work.
import { paragraphs } from '../../text/paragraphs.ts'
import { roomFor, withUnseenMessages } from '../dispatch/delivery.ts'
import type { Composed, ModelInfo } from '../dispatch/kinds.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages } from '../groups/messages.ts'
import { listConclusions } from '../progress/conclusions.ts'
import { quoteConclusion } from '../prompts/conclusions.ts'
import type { Session } from '../sessions/store.ts'
import { captainOrders } from './prompts.ts'
import { loadInbox } from './store.ts'

const CONCLUSIONS_SHOWN = 3

export function composeForCaptain(team: Team, dispatch: DispatchRow, session: Session, model: ModelInfo): Composed {
  const room = roomFor(team, model) / 2
  const conclusions = unseenConclusions(team, dispatch.groupId, session, room / 2)
  const framing = {
    ask: paragraphs([conclusions, captainOrders(team, dispatch, room - 1000)]),
    room: room - conclusions.length,
    handledBefore: firstUnhandledId(team, dispatch),
  }
  return withUnseenMessages(team, dispatch, session, model, framing)
}

/** Whatever came before this message has been dealt with, by the members or by a captain. */
function firstUnhandledId(team: Team, dispatch: DispatchRow): number {
  const waiting = loadInbox(team, dispatch).requests.map(({ messageId }) => messageId)
  return Math.min(dispatch.sourceMessageId ?? Infinity, ...waiting)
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
