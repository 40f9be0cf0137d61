// A group's messages and status, read together so that a finished stream and its message never both show.
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { isOpen, type GroupStatus, type Message } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { adoptRuns } from '../api/live.ts'
import { queryClient } from '../api/queries.ts'

const PAGE = 50
/** The most messages that `group.feed` gives at once. */
const FEED_PAGE = 500

export interface Feed {
  messages: Message[]
  status: GroupStatus
  hasOlder: boolean
  hasNewer: boolean
}

/** The latest messages of a group, or those around one. */
export interface FeedWindow {
  groupId: string
  /** Only that work's thread. */
  workId?: string
  around?: number
}

export function useFeed(window: FeedWindow): UseQueryResult<Feed> {
  return useQuery({ queryKey: keyOf(window), queryFn: () => readNews(window) })
}

export async function loadOlder(window: FeedWindow): Promise<void> {
  const { messages } = await call('group.messages', {
    groupId: window.groupId,
    workId: window.workId,
    before: known(window)?.messages[0]?.id,
    limit: PAGE,
  })
  queryClient.setQueryData<Feed>(
    keyOf(window),
    (feed) => feed && { ...feed, messages: merged(messages, feed.messages), hasOlder: messages.length === PAGE },
  )
}

export async function loadNewer(window: FeedWindow): Promise<void> {
  queryClient.setQueryData<Feed>(keyOf(window), (feed) => feed && { ...feed, hasNewer: false })
  await queryClient.refetchQueries({ queryKey: keyOf(window), exact: true })
}

/** A feed reads only new messages, so the change is made in each by hand. */
export async function leaveOut(messageId: number, leftOut: boolean): Promise<void> {
  await call('message.leaveOut', { messageId, leftOut })
  queryClient.setQueriesData<Feed>(
    { queryKey: ['group.feed'] },
    (feed) =>
      feed && { ...feed, messages: feed.messages.map((each) => (each.id === messageId ? { ...each, leftOut } : each)) },
  )
}

async function readNews(window: FeedWindow): Promise<Feed> {
  const { groupId, workId, around } = window
  const before = known(window)
  const after = before ? (before.hasNewer ? Number.MAX_SAFE_INTEGER : (before.messages.at(-1)?.id ?? 0)) : around
  const lead =
    !before && around ? (await call('group.messages', { groupId, before: around + 1, limit: PAGE })).messages : null
  const { messages, status, live } = await call('group.feed', { groupId, workId, after })
  adoptRuns(
    groupId,
    live,
    status.dispatches.filter(({ state }) => !isOpen(state)).map(({ id }) => id),
  )
  // An older page may have come meanwhile.
  const now = known(window)
  return {
    status,
    messages: merged(now?.messages ?? lead ?? [], messages),
    hasOlder: now?.hasOlder ?? (lead ?? messages).length === PAGE,
    hasNewer: Boolean(before?.hasNewer) || messages.length === FEED_PAGE,
  }
}

function merged(older: Message[], newer: Message[]): Message[] {
  return newer.length === 0 ? older : [...older.filter(({ id }) => id < (newer[0]?.id ?? 0)), ...newer]
}

function known(window: FeedWindow): Feed | undefined {
  return queryClient.getQueryData(keyOf(window))
}

function keyOf(window: FeedWindow): [string, FeedWindow] {
  return ['group.feed', window]
}
