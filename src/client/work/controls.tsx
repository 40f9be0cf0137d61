import { ClipboardCopy, MessageSquare, Trash2, ListPlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Work } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { formatTime, t } from '../language.ts'
import { Button, Problem, Tag } from '../ui/basics.tsx'
import { Menu } from '../ui/menu.tsx'
import { tokenSummary } from '../words.ts'
import { askForChanges, askToCommit, askToDiscard, canCommit, ChangeStanding, copyDescription } from './commit.tsx'
import { isLive, stopWork, workMenuItems } from './actions.tsx'
import { WorkStanding } from './verdict.tsx'

export function WorkControls({ work, planWaits }: { work: Work; planWaits: boolean }): ReactNode {
  const { id: workId, state, revision, needsAcceptance, acceptedAt, discarded, changed, touchedAt } = work
  const task = useTask((run: () => Promise<unknown>) => run())
  const isOpen = isLive(work)
  return (
    <>
      <div className="co-line">
        <WorkStanding work={work} />
        {acceptedAt !== null && <Tag>{t('Accepted by you', '你已验收')}</Tag>}
        <ChangeStanding work={work} />
        <span className="co-grow co-muted" style={{ flexBasis: 120 }}>
          {formatTime(touchedAt)}
          {work.usage.coverage !== 'none' && ` · ${tokenSummary(work.usage)}`}
        </span>
        {planWaits && (
          <Button primary onClick={() => task.mutate(() => call('work.approvePlan', { workId, revision }))}>
            {t('Approve the plan', '批准计划')}
          </Button>
        )}
        {(state === 'awaiting-acceptance' || (state === 'completed' && acceptedAt === null)) && (
          <Button
            primary={state === 'awaiting-acceptance'}
            onClick={() => task.mutate(() => call('work.accept', { workId, revision }))}
          >
            {t('Accept', '验收')}
          </Button>
        )}
        {canCommit(work) && (
          <Button primary={state === 'completed'} onClick={() => askToCommit(work)}>
            {t('Commit…', '提交…')}
          </Button>
        )}
        {isOpen && work.startedAt !== null && <Button onClick={() => stopWork(work)}>{t('Stop', '停止')}</Button>}
        <Menu
          label={t('Actions for this work', '此事项的操作')}
          items={[
            ...workMenuItems(work),
            {
              label: t('Save as a task', '存为任务'),
              icon: ListPlus,
              run: () => task.mutate(() => call('work.saveAsTask', { workId })),
            },
            isOpen && {
              label: t('Require my acceptance', '需要我验收'),
              checked: needsAcceptance,
              run: () => task.mutate(() => call('work.update', { workId, needsAcceptance: !needsAcceptance })),
            },
            !discarded &&
              changed !== null &&
              (!isOpen || canCommit(work)) && {
                label: t('Request changes…', '要求修改…'),
                icon: MessageSquare,
                run: () => askForChanges(workId),
              },
            changed !== null &&
              !isOpen && {
                label: t('Copy as a pull request description', '复制为拉取请求说明'),
                icon: ClipboardCopy,
                run: () => task.mutate(() => copyDescription(workId)),
              },
            !discarded &&
              (work.branch !== null || work.readyToReview) && {
                label: t('Discard…', '丢弃…'),
                icon: Trash2,
                run: () => askToDiscard(work),
              },
          ]}
        />
      </div>
      <Problem error={task.error} />
    </>
  )
}
