import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown } from 'lucide-react'
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, type ReactNode } from 'react'
import { isOpen, type Group } from '../../contract/groups.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { Avatar } from '../ui/avatar.tsx'
import { IconButton } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'
import { useSent } from '../composer/draft.ts'
import { loadNewer, loadOlder, type Feed, type FeedWindow } from './feed.ts'
import { AT_END_PX, useFollowEnd } from './follow-end.ts'
import { LiveRow } from './live-row.tsx'
import { MessageRow } from './message.tsx'

/** The next page is read when the reader comes this many rows from an end. */
const LOAD_AHEAD = 10

export function Timeline({ group, feed, window }: { group: Group; feed: Feed; window: FeedWindow }): ReactNode {
  const { messages, status, hasOlder, hasNewer } = feed
  const scroller = useRef<HTMLDivElement>(null)
  const rows = useMemo(
    () => [
      ...messages.filter(({ about }) => window.workId || about?.kind !== 'uncommitted' || !about.isRepeat),
      ...status.dispatches.filter(
        ({ state, workId }) => !hasNewer && isOpen(state) && (window.workId ?? workId) === workId,
      ),
    ],
    [messages, status, hasNewer, window.workId],
  )
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.id ?? index, [rows]),
    estimateSize: () => 84,
    overscan: 4,
    paddingStart: 10,
    anchorTo: 'end',
    followOnAppend: !hasNewer,
    scrollEndThreshold: AT_END_PX,
  })
  const items = list.getVirtualItems()

  const sent = useSent()
  useLayoutEffect(() => {
    const index = rows.findIndex(({ id }) => id === window.around)
    if (index < 0) list.scrollToEnd()
    else list.scrollToIndex(index, { align: 'center' })
    // oxlint-disable-next-line react-hooks/exhaustive-deps -- Only opening the list, or sending, moves the reader.
  }, [sent])
  useFollowEnd(scroller, !hasNewer && !window.around)

  const oldestId =
    hasOlder && list.isScrolling && (items[0]?.index ?? Infinity) < LOAD_AHEAD ? messages[0]?.id : undefined
  const wantsNewer = hasNewer && rows.length - (items.at(-1)?.index ?? 0) < LOAD_AHEAD
  useEffect(() => void (oldestId && attempt(loadOlder(window))), [oldestId, window])
  useEffect(() => void (wantsNewer && attempt(loadNewer(window))), [wantsNewer, window])

  // Among several works, each row says whose it is.
  const namesWorks = useMemo(
    () =>
      !window.workId && (status.works.length > 1 || new Set(messages.flatMap(({ workId }) => workId ?? [])).size > 1),
    [window, status, messages],
  )
  const numberOf = ({ workId }: { workId: string | null }): number | undefined =>
    namesWorks ? status.works.find(({ id }) => id === workId)?.number : undefined

  const toLatest = (): void => (window.around ? go({ name: 'group', groupId: group.id }) : list.scrollToEnd())
  return (
    <div className="co-timeline">
      {rows.length === 0 &&
        (window.workId ? (
          <p className="co-welcome">{t('Nothing has been said in this work yet.', '此事项还没有消息。')}</p>
        ) : (
          <Welcome group={group} />
        ))}
      <div
        ref={scroller}
        className="co-scroll"
        role="log"
        aria-live="off"
        aria-label={t('Messages', '消息')}
        tabIndex={0}
      >
        <div className="co-timeline-body co-column" style={{ height: list.getTotalSize() }}>
          {items.map(({ key, index, start }) => {
            const row = rows[index]
            return (
              <div
                key={key}
                ref={list.measureElement}
                data-index={index}
                data-found={key === window.around}
                className="co-timeline-item"
                style={{ top: start }}
              >
                {row &&
                  ('author' in row ? (
                    <MessageRow
                      group={group}
                      message={row}
                      namesWork={namesWorks}
                      workNumber={numberOf(row)}
                      failedRun={status.dispatches.find(({ id, canRetry }) => canRetry && id === row.dispatchId)}
                      canContinue={
                        row.unfinished &&
                        status.dispatches.some(({ id, canContinue }) => canContinue && id === row.dispatchId)
                      }
                    />
                  ) : (
                    <LiveRow
                      group={group}
                      dispatch={row}
                      workNumber={numberOf(row)}
                      status={status}
                      hasReplied={messages.some(
                        ({ dispatchId, author, about }) =>
                          dispatchId === row.id && author.kind === 'agent' && about?.kind !== 'question',
                      )}
                    />
                  ))}
              </div>
            )
          })}
        </div>
      </div>
      {(hasNewer || !list.isAtEnd()) && (
        <IconButton
          className="co-to-latest"
          icon={ArrowDown}
          label={t('To the latest message', '回到最新消息')}
          onClick={toLatest}
        />
      )}
    </div>
  )
}

function Welcome({ group }: { group: Group }): ReactNode {
  const lead = useAgents().nameOf(group.leadId)
  return (
    <div className="co-welcome">
      <span className="co-faces">
        {group.memberIds.slice(0, 6).map((agentId) => (
          <Avatar key={agentId} agentId={agentId} size={44} />
        ))}
      </span>
      <p>
        {group.mode === 'command'
          ? t(
              `Give ${lead} a goal. It plans the work, has it checked, and reports back.`,
              `把目标交给 ${lead}。它会安排分工、检查结果，再向你汇报。`,
            )
          : t(
              `Type # to name a member, or #all for everyone. With no mention, ${lead} answers.`,
              `输入 # 点名成员，#all 点名所有人。不点名时由 ${lead} 回复。`,
            )}
      </p>
    </div>
  )
}
