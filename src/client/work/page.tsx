import { useDeferredValue, useEffect, useMemo, useRef, type ReactNode } from 'react'
import type { WorkTab } from '../../contract/address.ts'
import type { Group } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { useLive } from '../api/live.ts'
import { refresh, useFreshOnFocus, useRead } from '../api/queries.ts'
import { WorkChangesTab } from '../changes/work-changes.tsx'
import { useFeed } from '../group/feed.ts'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button, Problem } from '../ui/basics.tsx'
import { Activity } from './activity.tsx'
import { WorkHead } from './head.tsx'
import { Overview } from './overview.tsx'

interface Place {
  tab?: WorkTab
  path?: string
}

export function WorkPage({ workId, ...place }: Place & { workId: string }): ReactNode {
  // The human may have moved their branch in a terminal.
  const { data: work, error } = useFreshOnFocus(useRead('work.get', { workId }))
  const group = useRead('group.list', {}).data?.groups.find(({ id }) => id === work?.groupId)
  if (work && group) return <WorkView group={group} work={work} tab={place.tab} path={place.path} />
  return (
    error && (
      <div className="co-page">
        <Problem error={error} />
        <div>
          <Button onClick={() => go({ name: 'home' })}>{t('Go to Home', '回到首页')}</Button>
        </div>
      </div>
    )
  )
}

function WorkView({ group, work, tab = 'overview', path }: Place & { group: Group; work: Work }): ReactNode {
  const { id: workId, groupId } = work
  const window = useMemo(() => ({ groupId, workId }), [groupId, workId])
  const { data: feed, error } = useFeed(window)
  const needs = feed?.status.needs.filter((need) => (need.workId ?? workId) === workId) ?? []
  // A tab is drawn in slices, after the click that picks it.
  const drawn = useDeferredValue(tab)
  useChangesAfterEachCall(work)
  return (
    <>
      <WorkHead group={group} work={work} needs={needs} tab={tab} />
      <Problem error={error} />
      {drawn === 'overview' && <Overview group={group} work={work} needs={needs} />}
      {drawn === 'changes' && <WorkChangesTab work={work} startAt={path} />}
      {drawn === 'activity' && <Activity group={group} work={work} feed={feed} window={window} />}
    </>
  )
}

/** A tool that writes a file stores nothing, so no event says that the diff has changed. */
function useChangesAfterEachCall({ id: workId, groupId, runs }: Work): void {
  const ended = useLive((live) =>
    runs.flatMap(({ id }) => live[id]?.calls.findLast(({ outcome }) => outcome !== 'running')?.number ?? []).join(),
  )
  const known = useRef(ended)
  useEffect(() => {
    if (ended !== known.current) void refresh([{ topic: 'progress', groupId, workId }])
    known.current = ended
  }, [ended, groupId, workId])
}
