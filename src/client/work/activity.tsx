// A work's thread, beside its runs.
import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { askForChanges } from '../changes/review-dialog.tsx'
import { Composer } from '../composer/composer.tsx'
import type { Feed, FeedWindow } from '../group/feed.ts'
import { RunRow } from '../group/log.tsx'
import { Timeline } from '../group/timeline.tsx'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button, Tag } from '../ui/basics.tsx'
import { isLive } from './actions.tsx'

/** Below this width the runs would leave the thread no room, and start folded. */
const WIDE_PX = 1100

export function Activity({
  group,
  work,
  feed,
  window,
}: {
  group: Group
  work: Work
  feed?: Feed
  window: FeedWindow
}): ReactNode {
  const { id: workId, groupId, runs, assignments, discarded } = work
  return (
    <div className="co-activity">
      <div className="co-thread">
        {feed ? <Timeline group={group} feed={feed} window={window} /> : <div className="co-timeline" />}
        <div className="co-dock co-column">
          {isLive(work) ? (
            <Composer group={group} workId={workId} />
          ) : (
            <div className="co-banner co-heading" data-tone="plain">
              <span className="co-grow">{t('This work has ended.', '此事项已结束。')}</span>
              <Button onClick={() => go({ name: 'group', groupId })}>
                {t("Ask in the group's chat", '到群聊中提问')}
              </Button>
              {!discarded && (
                <Button onClick={() => askForChanges(workId)}>{t('Request changes…', '要求修改…')}</Button>
              )}
            </div>
          )}
        </div>
      </div>
      <details className="co-runs" open={innerWidth >= WIDE_PX}>
        <summary className="co-summary">
          <b>{t('Runs', '运行记录')}</b>
          <Tag>{runs.length}</Tag>
        </summary>
        <ul className="co-list">
          {runs.map((run) => (
            <RunRow
              key={run.id}
              group={group}
              run={run}
              subject={assignments.find(({ id }) => id === run.assignmentId)?.key}
            />
          ))}
        </ul>
      </details>
    </div>
  )
}
