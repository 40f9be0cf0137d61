// What happened while the human was away, across groups.
import type { ReactNode } from 'react'
import { flushSync } from 'react-dom'
import type { Need } from '../../contract/groups.ts'
import type { Board, OpenWork } from '../../contract/home.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { useFreshOnFocus, useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { NeedCard } from '../needs/card.tsx'
import { Problem } from '../ui/basics.tsx'
import { Folded } from './folded.tsx'
import { isHeldUp, WorkRows } from './row.tsx'
import { typedSearch } from './search.tsx'

/** A work is in one list, but one that goes on while a part of it waits is also among the needs. */
interface Morning extends Board {
  needs: Need[]
  toReview: WorkSummary[]
  heldUp: OpenWork[]
  isKnown: boolean
  error: Error | null
}

export function useMorning(): Morning {
  const inbox = useRead('inbox.list', {})
  const board = useRead('work.board', {})
  // The human may have committed one in a terminal.
  const reviews = useFreshOnFocus(useRead('work.toReview', {}))
  const needs = inbox.data?.needs ?? []
  const toReview = reviews.data?.works ?? []
  const { open = [], queued = [], finished = [] } = board.data ?? {}
  const listed = new Set([...needs.map(({ workId }) => workId), ...toReview.map(({ id }) => id)])
  const isUnlisted = ({ id, state }: WorkSummary): boolean => state === 'running' || !listed.has(id)
  // One that waits with no need of its own is held by its group's, such as a pause.
  const moves = (work: OpenWork): boolean => work.state === 'running' && !isHeldUp(work)
  return {
    needs,
    toReview,
    heldUp: open.filter((work) => isUnlisted(work) && !moves(work)),
    open: open.filter(moves),
    queued: queued.filter(isUnlisted),
    finished: finished.filter(isUnlisted),
    isKnown: [inbox, board, reviews].every(({ data }) => data !== undefined),
    error: inbox.error ?? board.error ?? reviews.error,
  }
}

/** Each count leads to its list, which a few needs can push out of sight. */
export function Headline({ morning }: { morning: Morning }): ReactNode {
  const { needs, toReview, heldUp, open, queued, isKnown } = morning
  // The line keeps its room until it has something to say.
  if (!isKnown) return '\u00a0'
  const counts = (
    [
      ['needs', 'warn', needs.length, t(needs.length === 1 ? 'needs you' : 'need you', '项需要你处理')],
      ['review', 'info', toReview.length, t('ready to review', '项待审阅')],
      ['held', 'warn', heldUp.length, t('held up', '项受阻')],
      ['running', 'info', open.length, t('running', '项进行中')],
      ['queued', 'plain', queued.length, t('queued', '项排队中')],
    ] as const
  ).filter((entry) => entry[2] > 0)
  if (counts.length === 0)
    return t('Nothing is running, and nothing needs you.', '没有进行中的事项，也没有需要你处理的事。')
  return (
    <span className="co-headline">
      {counts.map(([list, tone, count, words]) => (
        <button key={list} type="button" data-tone={tone} onClick={() => jumpTo(list)}>
          {count} {words}
        </button>
      ))}
    </span>
  )
}

function jumpTo(list: string): void {
  // A search hides the lists.
  flushSync(typedSearch.clear)
  const section = document.getElementById(`co-${list}`)
  section?.scrollIntoView({ block: 'start' })
  section?.querySelector('button')?.focus({ preventScroll: true })
}

export function MorningSections({ morning }: { morning: Morning }): ReactNode {
  const { needs, toReview, heldUp, open, queued, finished, error } = morning
  return (
    <>
      <Problem error={error} />
      <Folded id="co-needs" title={t('Needs you', '需要你处理')} items={needs} first={4}>
        {(shown) => shown.map((need) => <NeedCard key={need.id} need={need} inInbox />)}
      </Folded>
      <WorkRows id="co-review" title={t('Ready to review', '待审阅')} works={toReview} first={10} />
      <WorkRows id="co-held" title={t('Held up', '受阻')} works={heldUp} first={10} />
      <WorkRows id="co-running" title={t('Running', '进行中')} works={open} first={10} />
      <WorkRows id="co-queued" title={t('Queued', '排队中')} works={queued} first={4} />
      <WorkRows title={t('Finished lately', '最近完成')} works={finished} first={5} />
    </>
  )
}
