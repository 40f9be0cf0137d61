// The message that starts a dispatch's turn. It is written at the last moment, so that it carries the latest orders.
import { imageTypeOf } from '../../contract/fields.ts'
import type { DispatchKind, Message } from '../../contract/groups.ts'
import type { Delivery } from '../../host/port.ts'
import type { Composed, ModelInfo } from '../../team/dispatch/kinds.ts'
import { dispatches, openDispatches, unconfirmedDispatches, type DispatchRow } from '../../team/dispatch/store.ts'
import { uploadPath } from '../../team/files/uploads.ts'
import { messages } from '../../team/groups/messages.ts'
import type { Session } from '../../team/sessions/store.ts'
import type { Team } from '../../team/team.ts'
import { lastClosedWork } from '../../team/work/store.ts'
import { clip } from '../../text/clip.ts'
import { quoteMessage } from './quote.ts'
import { assignmentOrders, captainOrders } from './work.ts'

const MESSAGES_MAX = 200
/** A leading `/skill` or a session reference, which DSH expands only in the human's own words. */
const EXPANDED_BY_HOST = /(?:^|\s)\/[a-z][a-z0-9-]*(?:\s|$)|\]\(dsh-session:/

const ASKS: Partial<Record<DispatchKind, (source: number | null) => string>> = {
  message: (source) => `Reply to message ${source}.`,
  handoff: (source) => `Message ${source} hands over to you. Act on it.`,
  task: (source) => `Message ${source} continues a task. Look at what is already done, and do only what remains.`,
  continue: () =>
    'Your last reply stopped at the output limit. Look at what is already done, and go on from there without repeating it.',
  resume: (source) =>
    `Your turn for message ${source} was interrupted. Look at what is already done, and do only what remains.`,
  summary: () =>
    'Summarise this round: record conclusions, disagreements, unverified points and next steps with cohort_progress (op "conclude"), citing message ids.',
}

export function composeDelivery(
  team: Team,
  dispatch: DispatchRow,
  session: Session,
  model: ModelInfo,
  conflicts: string[] = [],
): Composed {
  const { kind, sourceMessageId, groupId } = dispatch
  // Chinese can take a token a character, and the session needs room for its tools and its answer.
  const room = Math.min(team.config.maxWorkContextChars, Math.floor((model.contextTokens ?? Infinity) / 3))
  const warning = unknownEffects(team, dispatch)
  if (session.kind === 'worker') {
    const attached = attachedDuringWork(team, groupId)
    const orders = assignmentOrders(team, dispatch, room - 2000, conflicts)
    const files = attached.flatMap(({ attachments }) =>
      attachments.map((file) => `The human attached: ${uploadPath(team.config.dataRoot, file)}`),
    )
    const { note, images } = imagesOf(
      team,
      dispatches.first(team, 'sessionId = ? AND id <> ?', session.id, dispatch.id) ? [] : attached,
      model,
    )
    return {
      text: clip([...files, note, warning, orders].filter(Boolean).join('\n\n'), room - 50),
      images,
      holdsOrders: true,
    }
  }

  const { shown, text, seenMessageId } = unseenMessages(
    team,
    dispatch,
    session,
    kind === 'captain' ? room / 2 : room - 1000,
  )
  const { note, images } = imagesOf(team, shown, model)
  const ask = kind === 'captain' ? captainOrders(team, dispatch, room / 2 - 1000) : ASKS[kind]?.(sourceMessageId)
  const source = shown.find(({ id }) => id === sourceMessageId)
  const isOwnWords = source?.author.kind === 'human' && source.author.via === undefined
  return {
    text: [text, note, warning, ask].filter(Boolean).join('\n\n'),
    images,
    humanWords: isOwnWords && EXPANDED_BY_HOST.test(source.text) ? clip(source.text, room / 4) : undefined,
    holdsOrders: dispatch.workId !== null,
    seenMessageId,
  }
}

function unseenMessages(
  team: Team,
  dispatch: DispatchRow,
  session: Session,
  room: number,
): { shown: Message[]; text: string; seenMessageId: number } {
  const { groupId, agentId, sourceMessageId, kind } = dispatch
  // A later message that has its own dispatch for this member waits for that one.
  const later = openDispatches(team, groupId).filter(
    (other) =>
      other.agentId === agentId &&
      other.state === 'queued' &&
      kind !== 'captain' &&
      (other.sourceMessageId ?? 0) > (sourceMessageId ?? 0),
  )
  const before = Math.min(Number.MAX_SAFE_INTEGER, ...later.map((other) => other.sourceMessageId ?? Infinity))
  // The captain hears of members' results through their evidence, and a session knows its own words.
  const unseen = messages.where(
    team,
    `groupId = ? AND id > ? AND id < ? AND author ->> 'kind' IN ('human', ?)
     AND NOT EXISTS (SELECT 1 FROM dispatches WHERE dispatches.id = dispatchId AND sessionId = ?) ORDER BY id DESC LIMIT ?`,
    groupId,
    session.seenMessageId,
    before,
    kind === 'captain' ? 'human' : 'agent',
    session.id,
    MESSAGES_MAX + 1,
  )
  const source = ['message', 'handoff', 'task', 'resume'].includes(kind)
    ? messages.find(team, sourceMessageId)
    : undefined
  const lines = new Map<Message, string>()
  let left = room
  for (const message of [
    ...(source ? [source] : []),
    ...unseen.slice(0, MESSAGES_MAX).filter(({ id }) => id !== source?.id),
  ]) {
    const line = clip(
      quoteMessage(team, message, Math.floor(lines.size === 0 ? room / 2 : room / 8)),
      Math.floor(room * 0.9),
    )
    if ((left -= line.length + 2) < 0) break
    lines.set(message, line)
  }
  const shown = [...lines.keys()].toSorted((a, b) => a.id - b.id)
  const omitted = unseen.find(({ id }) => !shown.some((message) => message.id === id))
  const gap = omitted
    ? [`[Messages up to ${omitted.id} are left out${kind === 'captain' ? '' : '; cohort_history reads them'}.]`]
    : []
  return {
    shown,
    text: [...gap, ...shown.map((message) => lines.get(message))].join('\n\n'),
    seenMessageId: unseen[0]?.id ?? 0,
  }
}

function attachedDuringWork(team: Team, groupId: string): Message[] {
  const since = lastClosedWork(team, groupId)?.lastMessageId ?? 0
  return messages.where(team, "groupId = ? AND id > ? AND attachments <> '[]' ORDER BY id DESC LIMIT 2", groupId, since)
}

function imagesOf(
  team: Team,
  shown: Message[],
  { images: seesImages }: ModelInfo,
): Pick<Delivery, 'images'> & { note: string } {
  const images = shown.flatMap(({ attachments }) =>
    attachments.flatMap((file) => {
      const mediaType = imageTypeOf(file.name)
      return mediaType ? [{ path: uploadPath(team.config.dataRoot, file), name: file.name, mediaType }] : []
    }),
  )
  if (seesImages || images.length === 0) return { images: images.slice(-8), note: '' }
  return { note: "An image was attached, but your model can't take images. Say so if you need it." }
}

function unknownEffects(team: Team, { groupId, agentId, assignmentId, inspectOnly }: DispatchRow): string {
  const calls = unconfirmedDispatches(team, groupId)
    .filter(
      (earlier) => earlier.agentId === agentId || (assignmentId !== null && earlier.assignmentId === assignmentId),
    )
    .flatMap((earlier) => earlier.unknownCalls)
    .slice(-10)
  if (calls.length === 0) return ''
  const next = inspectOnly
    ? 'This turn is read-only: find out what they did and report it. The human must confirm before you go on.'
    : 'Check before you repeat any of them.'
  return `These earlier calls were cut off, and may or may not have taken effect:\n${calls.map((call) => `- ${call}`).join('\n')}\n${next}`
}
