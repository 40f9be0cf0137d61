// What lies between the messages and the bottom of the page.
import type { ReactNode } from 'react'
import type { Group, GroupStatus, Need } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { Composer } from '../composer/composer.tsx'
import { t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { NeedCard } from '../needs/card.tsx'
import { Button } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { attempt } from '../ui/overlays.tsx'
import { isQueued, stopWork } from '../work/actions.tsx'
import { AddGoalsButton, WorkList } from '../work/queue.tsx'
import { WorkStanding } from '../work/verdict.tsx'
import { BudgetBanner } from './budget.tsx'
import { DispatchLog } from './log.tsx'

export function Dock({ group, status }: { group: Group; status?: GroupStatus }): ReactNode {
  const groupId = group.id
  // A running member's request shows under that member, and the group's budget has a banner of its own.
  const needs = status?.needs.filter(
    ({ kind, workId, prompt, dispatchId }) => (kind !== 'budget' || workId) && !(prompt && dispatchId),
  )
  return (
    <div className="co-dock co-column">
      <div className="co-dock-notes">
        <BudgetBanner group={group} status={status} />
        <Needs needs={needs ?? []} namesWork={(status?.works.length ?? 0) > 1} />
        {status && group.mode === 'command' && !group.archived && <WorksBanner groupId={groupId} status={status} />}
      </div>
      {status && <DispatchLog group={group} status={status} />}
      {group.archived ? (
        <div className="co-banner co-line" data-tone="plain">
          <span className="co-grow">{t('This group is archived.', '此群已归档。')}</span>
          <Button onClick={() => attempt(call('group.archive', { groupId, archived: false }))}>
            {t('Unarchive', '取消归档')}
          </Button>
        </div>
      ) : (
        <Composer group={group} />
      )}
    </div>
  )
}

/** The cards of several works would crowd out the chat, so those are counted in a line that unfolds. */
function Needs({ needs, namesWork }: { needs: Need[]; namesWork: boolean }): ReactNode {
  const count = new Set(needs.flatMap(({ workId }) => workId ?? [])).size
  const folded = count > 1 ? needs.filter(({ workId }) => workId) : []
  const card = (need: Need): ReactNode => <NeedCard key={need.id} need={need} namesWork={namesWork} />
  return (
    <>
      {needs.filter((need) => !folded.includes(need)).map(card)}
      {count > 1 && (
        <details className="co-banner" data-tone="warn">
          <summary className="co-summary">{t(`${count} works need you`, `${count} 个事项需要你处理`)}</summary>
          <div className="co-stack co-tight">{folded.map(card)}</div>
        </details>
      )}
    </>
  )
}

/** One work is shown by itself. Several are counted in a line that unfolds. */
function WorksBanner({ groupId, status: { work, works } }: { groupId: string; status: GroupStatus }): ReactNode {
  const show = ({ id }: { id: string }): void => openWork({ id, groupId })
  const [only] = works
  const queued = works.filter(isQueued).length
  if (!work)
    return (
      <div>
        <AddGoalsButton groupId={groupId} />
      </div>
    )
  return (
    <div className="co-banner co-stack co-tight" data-tone="plain">
      {works.length > 1 ? (
        <details className="co-brief">
          <summary className="co-summary">
            <span className="co-grow">
              {t(
                `${works.length - queued} open · ${queued} queued`,
                `${works.length - queued} 个进行中 · ${queued} 个排队中`,
              )}
            </span>
          </summary>
          <WorkList works={works} onPick={show} />
          <AddGoalsButton groupId={groupId} />
        </details>
      ) : (
        <>
          <div className="co-line co-nowrap">
            <WorkStanding work={work} />
            <button type="button" className="co-link co-grow co-clip" onClick={() => show(work)}>
              {work.goal}
            </button>
            {only ? (
              <Button onClick={() => stopWork(only)}>{t('Stop', '停止')}</Button>
            ) : (
              <AddGoalsButton groupId={groupId} />
            )}
          </div>
          {only && <Brief brief={work.brief} />}
        </>
      )}
    </div>
  )
}

/** One line until it is unfolded. */
function Brief({ brief }: Pick<Work, 'brief'>): ReactNode {
  if (!brief) return null
  const parts = [
    [t('Progress', '进展'), brief.progress],
    [t('Next', '下一步'), brief.next],
    [t('Obstacles', '阻碍'), brief.obstacles],
  ] as const
  return (
    <details className="co-brief">
      <summary className="co-summary co-muted">
        {brief.outdated ? t('Outdated brief', '已过时的简报') : t('Brief', '简报')}
        {!brief.outdated && <span className="co-grow co-clip">{brief.progress}</span>}
      </summary>
      <div className="co-stack co-tight">
        {parts.map(
          ([title, text]) =>
            text && (
              <div key={title}>
                <b className="co-muted">{title}</b>
                <Markdown text={text} />
              </div>
            ),
        )}
      </div>
    </details>
  )
}
