// What happened while the human was away, across groups.
import type { ReactNode } from 'react'
import type { Need } from '../../contract/groups.ts'
import type { Board } from '../../contract/home.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { useFreshOnFocus, useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { NeedCard } from '../needs/card.tsx'
import { Problem } from '../ui/basics.tsx'
import { Folded } from './folded.tsx'
import { WorkRows } from './row.tsx'

/** A work is in one list, but one that goes on while a part of it waits is also among the needs. */
interface Morning extends Board {
  needs: Need[]
  toReview: WorkSummary[]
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
  return {
    needs,
    toReview,
    open: open.filter(isUnlisted),
    queued: queued.filter(isUnlisted),
    finished: finished.filter(isUnlisted),
    isKnown: [inbox, board, reviews].every(({ data }) => data !== undefined),
    error: inbox.error ?? board.error ?? reviews.error,
  }
}

export function headlineOf({ needs, toReview, open, queued, isKnown }: Morning): string {
  // The line keeps its room until it has something to say.
  if (!isKnown) return '\u00a0'
  const counts = [
    [needs.length, needs.length === 1 ? 'needs you' : 'need you', '项需要你处理'],
    [toReview.length, 'ready to review', '项待审阅'],
    [open.length, 'running', '项进行中'],
    [queued.length, 'queued', '项排队中'],
  ] as const
  const parts = counts.filter(([count]) => count > 0).map(([count, en, zh]) => `${count} ${t(en, zh)}`)
  return (
    parts.join(' · ') || t('Nothing is running, and nothing needs you.', '没有进行中的事项，也没有需要你处理的事。')
  )
}

export function MorningSections({ morning }: { morning: Morning }): ReactNode {
  const { needs, toReview, open, queued, finished, error } = morning
  return (
    <>
      <Problem error={error} />
      <Folded title={t('Needs you', '需要你处理')} items={needs} first={4}>
        {(shown) => shown.map((need) => <NeedCard key={need.id} need={need} inInbox />)}
      </Folded>
      <WorkRows title={t('Ready to review', '待审阅')} works={toReview} first={10} />
      <WorkRows title={t('Running', '进行中')} works={open} first={10} />
      <WorkRows title={t('Queued', '排队中')} works={queued} first={4} />
      <WorkRows title={t('Finished lately', '最近完成')} works={finished} first={5} />
    </>
  )
}
