// The steps of a work that Cohort itself tells of: its plan, each check, and its verdict.
import { CircleCheck, CircleX, ListChecks } from 'lucide-react'
import type { ReactNode } from 'react'
import { isDocument } from '../../contract/files.ts'
import type { About, Group } from '../../contract/groups.ts'
import { VERDICT_NAMES } from '../../contract/proof.ts'
import { useRead } from '../api/queries.ts'
import { FileChips } from '../files/links.tsx'
import { inLanguage, t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { Who } from '../ui/avatar.tsx'
import { Button } from '../ui/basics.tsx'
import { AboutTag } from './about.tsx'

const DOCUMENTS_NAMED = 8

export type Step = Extract<About, { kind: 'plan' | 'check' | 'verdict' }>

export function isStep(about: About | null): about is Step {
  return about?.kind === 'plan' || about?.kind === 'check' || about?.kind === 'verdict'
}

export function StepNotice({
  group,
  step,
  text,
  workTag,
}: {
  group: Group
  step: Step
  text: string
  workTag: ReactNode
}): ReactNode {
  if (step.kind === 'check') {
    const Icon = step.passed ? CircleCheck : CircleX
    return (
      <div className="co-work-step co-line" data-tone={step.passed ? 'good' : 'bad'}>
        <Icon size={16} className="co-toned" />
        <span className="co-grow">{text}</span>
        {workTag}
        {!text.includes(step.command) && <code className="co-clip co-muted">$ {step.command}</code>}
      </div>
    )
  }
  if (step.kind === 'verdict')
    return (
      <div className="co-work-step co-stack co-tight" data-tone="plain">
        <div className="co-line">
          <AboutTag group={group} about={step} />
          {workTag}
        </div>
        <p className="co-text">{text.replace(inLanguage(VERDICT_NAMES[step.verdict]) + t('. ', '。'), '')}</p>
        <Products groupId={group.id} workId={step.workId} />
      </div>
    )
  return (
    <div className="co-work-step co-stack co-tight" data-tone="plain">
      <div className="co-line">
        <ListChecks size={16} />
        <b>{t('Plan', '计划')}</b>
        {workTag}
      </div>
      <ul className="co-list">
        {step.steps.map(({ key, ownerId, after, title }) => (
          <li key={key}>
            <b>{key}</b>
            <span className="co-grow co-clip">{title}</span>
            {after.length > 0 && <span className="co-muted">{t('after ', '前置：') + after.join(', ')}</span>}
            <Who agentId={ownerId} group={group} />
          </li>
        ))}
      </ul>
    </div>
  )
}

function Products({ groupId, workId }: { groupId: string; workId: string }): ReactNode {
  const work = useRead('work.get', { workId }).data
  const files = useRead('work.changes', work?.changed ? { workId } : null).data?.files ?? []
  const documents = files.filter(({ path, change }) => change !== 'deleted' && isDocument(path))
  if (!work?.changed || work.discarded) return null
  return (
    <div className="co-line co-tight">
      <Button onClick={() => openWork(work, 'changes')}>{t('See the changes', '查看改动')}</Button>
      <FileChips scope={{ groupId, workId }} paths={documents.slice(0, DOCUMENTS_NAMED).map(({ path }) => path)} />
    </div>
  )
}
