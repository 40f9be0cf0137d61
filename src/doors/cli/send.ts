// Sends a message, and follows what comes of it and nothing else.
import { randomUUID } from 'node:crypto'
import type { LiveRun } from '../../contract/events.ts'
import { isOpen, type Dispatch, type GroupStatus, type Message } from '../../contract/groups.ts'
import type { Input } from '../../contract/index.ts'
import { Changes, isMoving } from './changes.ts'
import { EXIT } from './exit.ts'
import { namesOf } from './naming.ts'
import { note, print } from './output.ts'
import type { Remote } from './remote.ts'
import { Transcript } from './transcript.ts'
import { activityOf } from './work-lines.ts'

export async function sendAndFollow(remote: Remote, sent: Input<'group.send'>, json?: boolean): Promise<number> {
  const { groupId } = sent
  const stop = new AbortController()
  try {
    const [changes, nameOf, before] = await Promise.all([
      Changes.of(remote, groupId, stop.signal),
      namesOf(remote),
      remote.call('group.status', { groupId }),
    ])
    const transcript = new Transcript(nameOf, json)
    const ours = new Map<string, Dispatch>()
    // A reply may begin before it is known to be ours.
    let early: LiveRun[] = []
    changes.on('live', (run) => (ours.has(run.dispatchId) ? transcript.stream(run) : early.push(run)))
    const { messageId } = await remote.call('group.send', sent, randomUUID())
    let after = messageId
    for await (const _ of changes.each(stop.signal)) {
      const heard = early.length
      const { messages, status } = await remote.call('group.feed', { groupId, after })
      // A captain may put the message into a work's thread.
      const [own] = (await remote.call('group.messages', { groupId, after: messageId - 1, limit: 1 })).messages
      const workId = own?.workId ?? null
      for (const dispatch of status.dispatches.filter(follows(messageId, workId, before, status, ours)))
        ours.set(dispatch.id, dispatch)
      for (const run of early) if (ours.has(run.dispatchId)) transcript.stream(run)
      early = early.slice(heard).filter((run) => !ours.has(run.dispatchId))
      const isOurs = ({ dispatchId, author, workId: thread }: Message): boolean =>
        dispatchId === null ? author.kind !== 'human' && thread === workId : ours.has(dispatchId)
      for (const message of messages.filter(isOurs)) transcript.add(message)
      after = messages.at(-1)?.id ?? after
      const dispatches = [...ours.values()]
      transcript.progress(activityOf(dispatches, nameOf))
      if (isMoving(dispatches, status)) continue
      const exit = await exitOf(remote, dispatches, workId, before)
      const needs = status.needs.map((need) => need.text.en)
      print(json, { exit, work: status.work, needs }, () => [])
      if (!json && exit === EXIT.waiting) note(`Waiting for you: ${needs.join(' ')}`, 'See "cohort inbox".')
      return exit
    }
    return EXIT.noHost
  } finally {
    stop.abort()
  }
}

/** The message's discussion or work. A captain reads its whole inbox, so its next turn is ours whoever called it. */
function follows(
  messageId: number,
  workId: string | null,
  before: GroupStatus,
  now: GroupStatus,
  known: Map<string, Dispatch>,
): (dispatch: Dispatch) => boolean {
  const roots = [...known.values(), ...now.dispatches.filter(({ sourceMessageId }) => sourceMessageId === messageId)]
  const discussions = new Set(roots.map(({ discussionId }) => discussionId))
  const earlier = new Set(before.dispatches.filter(({ state }) => state !== 'queued').map(({ id }) => id))
  return (dispatch) =>
    !earlier.has(dispatch.id) &&
    (discussions.has(dispatch.discussionId) ||
      (dispatch.workId === workId && (workId !== null || (dispatch.kind === 'captain' && roots.length === 0))))
}

async function exitOf(remote: Remote, ours: Dispatch[], workId: string | null, before: GroupStatus): Promise<number> {
  if (ours.some(({ state }) => isOpen(state))) return EXIT.waiting
  const state = workId && (await remote.call('work.get', { workId })).state
  if (state && (state === 'waiting' || state !== before.works.find(({ id }) => id === workId)?.state))
    return state === 'completed' ? EXIT.done : state === 'stopped' ? EXIT.stopped : EXIT.waiting
  if (ours.some((dispatch) => dispatch.state === 'cancelled')) return EXIT.stopped
  return ours.length > 0 && ours.every((dispatch) => dispatch.state === 'completed') ? EXIT.done : EXIT.failed
}
