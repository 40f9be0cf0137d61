// How a work comes to be. It costs no model call until the queue starts it.
import { invalid, refused } from '../../contract/errors.ts'
import { QUEUE_MAX } from '../../contract/queue.ts'
import { startDiscussion } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages } from '../groups/messages.ts'
import { activeGroup } from '../groups/store.ts'
import { newWork } from './rules/decide.ts'
import { emptyInbox } from './rules/inbox.ts'
import { asPredecessor, isClosed, type Inbox, type Work } from './rules/work.ts'
import { insertWork, lastClosedWork, settingsOf, workByNumber, works, type Placement } from './store.ts'

export type Goal = Pick<Work, 'goal'> &
  Partial<Pick<Work, 'after' | 'missing' | 'ownChecks'> & Pick<Placement, 'sourceMessageId' | 'discussionId'>>

/** Gives its id. Unless it takes over an `inbox`, its captain is called as soon as it starts. */
export function enqueueWork(team: Team, groupId: string, wanted: Goal, inbox?: Inbox): string {
  const { goal, after = null, missing = null, ownChecks = [], sourceMessageId = null } = wanted
  const group = activeGroup(team, groupId)
  if (group.mode !== 'command')
    throw refused(
      'Only a group in command mode has a queue. Switch it first.',
      '只有指挥模式的群才有队列，请先切换模式。',
    )
  const { queued = 0, last = 0 } =
    team.db.get<{ queued: number; last: number }>(
      "SELECT count(*) AS queued, coalesce(max(position), 0) AS last FROM works WHERE status = 'queued' AND groupId = ?",
      groupId,
    ) ?? {}
  if (queued >= QUEUE_MAX)
    throw refused(`A queue holds at most ${QUEUE_MAX} works.`, `队列最多容纳 ${QUEUE_MAX} 个事项。`)
  const id = team.newId('work')
  const work = newWork(inbox ?? { ...emptyInbox(), captain: { is: 'called', messageId: null, free: false } }, {
    id,
    groupId,
    number: nextNumber(team, groupId),
    after,
    predecessor: checkPredecessor(team, { id, groupId }, after),
    goal,
    missing,
    ownChecks,
    repository: null,
    active: [],
    settings: settingsOf(team, groupId),
  })
  const now = team.clock.now()
  insertWork(team, work, {
    discussionId: wanted.discussionId ?? startDiscussion(team, group),
    position: last + 1,
    sourceMessageId,
    talkAfterId: lastClosedWork(team, groupId)?.lastMessageId ?? 0,
    lastMessageId: null,
    createdAt: now,
    startedAt: null,
    endedAt: null,
    touchedAt: now,
  })
  return id
}

export function nextNumber(team: Team, groupId: string): number {
  return (works.first(team, 'groupId = ? ORDER BY number DESC', groupId)?.number ?? 0) + 1
}

/** A captain's goal follows the work that it names, or else the ended one in whose thread it was asked for. */
export function followedWork(
  team: Team,
  groupId: string,
  named: number | undefined,
  messageId: number | null,
): string | null {
  const thread = works.find(team, messages.find(team, messageId)?.workId ?? null)
  const work = named ? workByNumber(team, groupId, named) : thread && isClosed(thread) ? thread : undefined
  // One that was given up has no result to start from.
  return work && asPredecessor(work) !== 'abandoned' ? work.id : null
}

/** Refuses a predecessor that the work could never start from. */
export function checkPredecessor(
  team: Team,
  { id, groupId }: Pick<Work, 'id' | 'groupId'>,
  after: string | null,
): Work['predecessor'] {
  if (after === null) return 'ready'
  const predecessor = works.get(team, after)
  const { number } = predecessor
  if (predecessor.groupId !== groupId)
    throw invalid('A work can only come after one of its own group.', '只能接续同一个群里的事项。')
  for (let earlier: string | null = after; earlier !== null; earlier = works.get(team, earlier).after)
    if (earlier === id)
      throw invalid("A work can't come after itself, even by way of others.", '事项不能直接或间接地接续自己。')
  if (asPredecessor(predecessor) === 'abandoned')
    throw refused(
      `Work ${number} was stopped or discarded, so nothing can start from it.`,
      `事项 ${number} 已停止或已丢弃，不能从它开始。`,
    )
  return asPredecessor(predecessor)
}
