import type { Message } from '../../contract/groups.ts'
import { clip } from '../../text/clip.ts'
import { fit } from '../../text/fit.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { imagesOf, roomFor, unknownEffects } from '../dispatch/delivery.ts'
import type { Composed, ModelInfo } from '../dispatch/kinds.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { uploadPath } from '../files/uploads.ts'
import { messages } from '../groups/messages.ts'
import { ATTACHMENTS_IN_REACH } from '../sessions/bounds.ts'
import type { Session } from '../sessions/store.ts'
import { ordersOf, type Found } from './orders.ts'
import { readOn } from './prompts.ts'
import { works, type WorkRow } from './store.ts'

/** An owner or reviewer gets its orders and the human's files, and reads the group's chat only by tool. */
export function composeForWorker(
  team: Team,
  dispatch: DispatchRow,
  session: Session,
  model: ModelInfo,
  found: Found,
): Composed {
  const room = roomFor(team, model)
  const attached = attachedDuringWork(team, works.get(team, dispatch.workId))
  const files = listFiles(team, attached, room / 4)
  const hasSeenThem = dispatches.first(team, 'sessionId = ? AND id <> ?', session.id, dispatch.id)
  const { note, images } = imagesOf(team, hasSeenThem ? [] : attached, model)
  const orders = fit(ordersOf(team, dispatch, found), room - 2000 - files.length, readOn)
  const parts = [files, note, unknownEffects(team, dispatch), orders]
  return { text: clip(paragraphs(parts), room - 50), images }
}

/** Oldest first, from the talk that led up to the work too. */
function attachedDuringWork(team: Team, { id, groupId, sourceMessageId, talkAfterId }: WorkRow): Message[] {
  const clause = `groupId = ? AND attachments <> '[]' AND (+workId = ? OR +id = ? OR (workId IS NULL AND +id > ?))
    ORDER BY id DESC LIMIT ?`
  return messages.where(team, clause, groupId, id, sourceMessageId, talkAfterId, ATTACHMENTS_IN_REACH).toReversed()
}

/** The newest that fit, and that the session may read. */
function listFiles(team: Team, attached: Message[], room: number): string {
  const all = attached.flatMap(({ attachments }) =>
    attachments.map((file) => `The human attached: ${uploadPath(team.config.dataRoot, file)}`),
  )
  const lines = all.slice(-ATTACHMENTS_IN_REACH)
  while (lines.join('\n').length > room) lines.shift()
  return [...(lines.length < all.length ? ['[Earlier attachments are left out.]'] : []), ...lines].join('\n')
}
