import { useEffect, useMemo, type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { MessageSearch } from '../home/search.tsx'
import { t } from '../language.ts'
import type { Panel } from '../navigation.ts'
import { ProgressPanel } from '../progress/panel.tsx'
import { Empty, Loaded, Problem } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'
import { Dock } from './dock.tsx'
import { useFeed } from './feed.ts'
import { Header } from './header.tsx'
import { SettingsPanel } from './settings.tsx'
import { Timeline } from './timeline.tsx'
import { UsagePanel } from './usage.tsx'

export function GroupPage({
  groupId,
  panel,
  messageId,
}: {
  groupId: string
  panel?: Panel
  messageId?: number
}): ReactNode {
  return (
    <Loaded query={useRead('group.list', {})}>
      {({ groups }) => {
        const group = groups.find(({ id }) => id === groupId)
        if (!group)
          return (
            <div className="co-page">
              <Empty>{t('Pick a group in the sidebar.', '请在侧边栏选择一个群。')}</Empty>
            </div>
          )
        return <GroupView group={group} groups={groups} panel={panel} around={messageId} />
      }}
    </Loaded>
  )
}

function GroupView({
  group,
  groups,
  panel,
  around,
}: {
  group: Group
  groups: Group[]
  panel?: Panel
  around?: number
}): ReactNode {
  const { id: groupId, unread, updatedAt } = group
  const window = useMemo(() => ({ groupId, around }), [groupId, around])
  const { data: feed, error } = useFeed(window)
  useEffect(() => {
    if (unread) attempt(call('group.markRead', { groupId }))
  }, [groupId, unread, updatedAt])
  return (
    <>
      <Header group={group} status={feed?.status} panel={panel} />
      <Problem error={error} />
      {panel ? (
        <div className="co-scroll" key={panel}>
          <div className="co-page">
            {panel === 'progress' && <ProgressPanel group={group} />}
            {panel === 'usage' && <UsagePanel group={group} status={feed?.status} />}
            {panel === 'settings' && <SettingsPanel group={group} />}
            {panel === 'search' && (
              <div className="co-stack">
                <MessageSearch autoFocus groups={groups} />
              </div>
            )}
          </div>
        </div>
      ) : (
        <>
          {feed ? <Timeline key={around} group={group} feed={feed} window={window} /> : <div className="co-timeline" />}
          <Dock group={group} status={feed?.status} />
        </>
      )}
    </>
  )
}
