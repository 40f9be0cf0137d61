import { ThumbsDown, ThumbsUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { About, Group } from '../../contract/groups.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { showProgress } from '../progress/view.ts'
import { Tag } from '../ui/basics.tsx'
import { VerdictBadge } from '../work/verdict.tsx'

/** Marks a message that is a task, a hand-off, a question, a result, a review, a verdict or a conclusion. Those with a card lead to it. */
export function AboutTag({ group, about }: { group: Group; about: About }): ReactNode {
  const { nameOf } = useAgents()
  switch (about.kind) {
    case 'narration':
    case 'plan':
    case 'check':
    case 'comments':
    case 'uncommitted':
      return null
    case 'review':
      return about.approved ? (
        <Tag tone="good">
          <ThumbsUp size={12} />
          {t(`Approved ${about.key}`, `已通过 ${about.key}`)}
        </Tag>
      ) : (
        <Tag tone="bad">
          <ThumbsDown size={12} />
          {t(`Rejected ${about.key}`, `已驳回 ${about.key}`)}
        </Tag>
      )
    case 'outcome': {
      if (!about.result) return null
      const { key, status } = about.result
      const text = {
        done: t(`Handed in ${key}`, `已交付 ${key}`),
        partial: t(`Handed in part of ${key}`, `已交付 ${key} 的一部分`),
        blocked: t(`Blocked on ${key}`, `${key} 受阻`),
      }[status]
      return <Tag tone={status === 'done' ? 'info' : 'warn'}>{text}</Tag>
    }
    case 'question':
      return <Tag>{t('Asked you', '向你提问')}</Tag>
    case 'handoff': {
      const names = about.agentIds.map(nameOf)
      return <span className="co-muted">{t(`handed off to ${names.join(', ')}`, `交接给 ${names.join('、')}`)}</span>
    }
    case 'task':
      return (
        <button type="button" className="co-link" onClick={() => showProgress(group.id, 'tasks')}>
          <Tag tone="info">{t(`Task for ${nameOf(about.ownerId)}`, `${nameOf(about.ownerId)} 的任务`)}</Tag>
        </button>
      )
    case 'verdict':
      return (
        <button type="button" className="co-link" onClick={() => openWork({ id: about.workId, groupId: group.id })}>
          <VerdictBadge verdict={about.verdict} />
        </button>
      )
    case 'conclusion':
      return (
        <button type="button" className="co-link" onClick={() => showProgress(group.id, 'conclusions')}>
          <Tag tone="info">{t('Summary', '本轮总结')}</Tag>
        </button>
      )
  }
}
