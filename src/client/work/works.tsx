import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { Empty, Loaded, Section } from '../ui/basics.tsx'
import { isLive } from './actions.tsx'
import { AddGoalsButton, WorkList } from './queue.tsx'

/** A group's works. Each leads to its page. */
export function Works({ group }: { group: Group }): ReactNode {
  const list = useRead('work.list', { groupId: group.id })
  const live = useRead('group.status', { groupId: group.id }).data?.works ?? []
  const ended = list.data?.works.filter((each) => !isLive(each)) ?? []
  const onPick = (work: WorkSummary): void => openWork(work)
  const add = group.mode === 'command' && !group.archived && <AddGoalsButton groupId={group.id} />
  return (
    <Loaded query={list}>
      {({ works }) =>
        works.length === 0 ? (
          <Empty>
            <p>{t('No work yet. Give the captain a goal in the chat.', '还没有事项。在聊天中给队长一个目标吧。')}</p>
            {add}
          </Empty>
        ) : (
          <div className="co-stack co-loose">
            {live.length > 0 && (
              <Section title={t('Open and queued', '进行中与排队中')} actions={add}>
                <WorkList works={live} onPick={onPick} />
              </Section>
            )}
            {ended.length > 0 && (
              <Section title={t('History', '历史')} actions={live.length === 0 && add}>
                <WorkList works={ended} onPick={onPick} />
              </Section>
            )}
          </div>
        )
      }
    </Loaded>
  )
}
