// The parts of the message that starts a dispatch's turn. It is written at the last moment, so that it carries the latest orders.
import { imageTypeOf } from '../../contract/fields.ts'
import type { Message } from '../../contract/groups.ts'
import type { Delivery } from '../../host/port.ts'
import { clip } from '../../text/clip.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { uploadPath } from '../files/uploads.ts'
import { messages } from '../groups/messages.ts'
import { quoteMessage } from '../prompts/quote.ts'
import type { Session } from '../sessions/store.ts'
import type { Composed, ModelInfo } from './kinds.ts'
import { openDispatches, unconfirmedDispatches, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'

const MESSAGES_MAX = 200
/** A leading `/skill` or a session reference, which DSH expands only in the human's own words. */
const EXPANDED_BY_HOST = /(?:^|\s)\/[a-z][a-z0-9-]*(?:\s|$)|\]\(dsh-session:/

/** How many characters a delivery may have. Chinese can take a token each, and the session needs room for its tools and its answer. */
export function roomFor(team: Team, { contextTokens }: ModelInfo): number {
  return Math.min(team.config.maxWorkContextChars, Math.floor((contextTokens ?? Infinity) / 3))
}

interface Framing {
  ask: string
  room: number
  /** A condition in SQL, with its parameters, that narrows the group's messages. */
  among?: [clause: string, ...parameters: (string | null)[]]
  /** These are shown whatever the session has seen. */
  always?: Message[]
  /** The others are marked as background, so that none is acted on twice. */
  isNew?(message: Message): boolean
}

/** The group's messages that the session hasn't seen, within `room`, and then what it is asked to do. */
export function withUnseenMessages(
  team: Team,
  dispatch: DispatchRow,
  session: Session,
  model: ModelInfo,
  { ask, ...framing }: Framing,
): Composed {
  const { shown, text, seenMessageId } = unseenMessages(team, dispatch, session, framing)
  const { note, images } = imagesOf(team, shown, model)
  const source = shown.find(({ id }) => id === dispatch.sourceMessageId)
  const isOwnWords = source?.author.kind === 'human' && source.author.via === undefined && !source.leftOut
  return {
    text: paragraphs([text, note, unknownEffects(team, dispatch), ask]),
    images,
    humanWords:
      isOwnWords && EXPANDED_BY_HOST.test(source.text) ? clip(source.text, roomFor(team, model) / 4) : undefined,
    seenMessageId,
  }
}

function unseenMessages(
  team: Team,
  dispatch: DispatchRow,
  session: Session,
  { room, among: [among, ...parameters] = ['true'], always = [], isNew = () => true }: Omit<Framing, 'ask'>,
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
  // A session knows its own words.
  const unseen = messages.where(
    team,
    `groupId = ? AND id > ? AND id < ? AND author ->> 'kind' <> 'system' AND about ->> 'kind' IS NOT 'narration' AND ${among}
     AND NOT EXISTS (SELECT 1 FROM dispatches WHERE dispatches.id = dispatchId AND sessionId = ?) ORDER BY id DESC LIMIT ?`,
    groupId,
    session.seenMessageId,
    before,
    ...parameters,
    session.id,
    MESSAGES_MAX + 1,
  )
  const source = ['message', 'handoff', 'task', 'resume'].includes(kind)
    ? messages.find(team, sourceMessageId)
    : undefined
  const lines = new Map<Message, string>()
  let left = room
  const first = source ? [source, ...always] : always
  const rest = unseen.slice(0, MESSAGES_MAX).filter(({ id }) => !first.some((message) => message.id === id))
  for (const message of [...first, ...rest]) {
    // The newest is often a report that the member is asked to save or check.
    const share = Math.floor(
      lines.size === 0 ? room / 2 : message === rest[0] ? Math.max(left / 2, room / 8) : room / 8,
    )
    const readOn =
      message.text.length > share ? `\n[cohort_history {"id":${message.id},"offset":${share}} reads on.]` : ''
    const line = clip(quoteMessage(team, message, share), Math.floor(room * 0.9)) + readOn
    if ((left -= line.length + 2) < 0) break
    lines.set(message, line)
  }
  const shown = [...lines.keys()].toSorted((a, b) => a.id - b.id)
  const omitted = unseen.find(({ id }) => !shown.some((message) => message.id === id))
  const gap = omitted ? [`[Messages up to ${omitted.id} are left out; cohort_history reads them.]`] : []
  const { earlier = [], current = [] } = Object.groupBy(shown, (message) => (isNew(message) ? 'current' : 'earlier'))
  const parts = [
    ...gap,
    earlier.length > 0 && 'Earlier talk in the group, already handled. It is background, and asks nothing of you:',
    ...earlier.map((message) => lines.get(message)),
    earlier.length > 0 && current.length > 0 && 'New, for you to handle:',
    ...current.map((message) => lines.get(message)),
  ]
  return {
    shown,
    text: paragraphs(parts),
    seenMessageId: unseen[0]?.id ?? 0,
  }
}

export function imagesOf(
  team: Team,
  shown: Message[],
  { images: seesImages }: ModelInfo,
): Pick<Delivery, 'images'> & { note: string } {
  const images = shown.flatMap(({ attachments, leftOut }) =>
    (leftOut ? [] : attachments).flatMap((file) => {
      const mediaType = imageTypeOf(file.name)
      return mediaType ? [{ path: uploadPath(team.config.dataRoot, file), name: file.name, mediaType }] : []
    }),
  )
  if (seesImages || images.length === 0) return { images: images.slice(-8), note: '' }
  return { note: "An image was attached, but your model can't take images. Say so if you need it." }
}

export function unknownEffects(
  team: Team,
  { groupId, agentId, workId, assignmentId, inspectOnly }: DispatchRow,
): string {
  const calls = unconfirmedDispatches(team, groupId)
    .filter(
      (earlier) =>
        (earlier.agentId === agentId && earlier.workId === workId) ||
        (assignmentId !== null && earlier.assignmentId === assignmentId),
    )
    .flatMap((earlier) => earlier.unknownCalls)
    .slice(-10)
  if (calls.length === 0) return ''
  const next = inspectOnly
    ? 'This turn is read-only: find out what they did and report it. The human must confirm before you go on.'
    : 'Check before you repeat any of them.'
  return `These earlier calls were cut off, and may or may not have taken effect:\n${calls.map((call) => `- ${call}`).join('\n')}\n${next}`
}
