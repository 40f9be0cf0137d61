import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { LinkedMarkdown } from '../files/links.tsx'
import { t } from '../language.ts'
import { Who } from '../ui/avatar.tsx'
import { StateTag, Tag } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { CheckOutput, endOf } from './check-output.tsx'
import { isLive } from './actions.tsx'
import { assignmentLabel, EvidenceTags, type ShownAssignment } from './labels.tsx'
import { Overrides } from './overrides.tsx'

export function AssignmentCard({
  group,
  work,
  assignment,
  open,
}: {
  group: Group
  work: Work
  assignment: ShownAssignment
  open: boolean
}): ReactNode {
  const { id, key, ownerId, reviewerId, requirements, after, check, checkRun, result, review, paths, locks } =
    assignment
  const status =
    result &&
    { done: t('says it is done', '自述已完成'), partial: t('partial', '部分完成'), blocked: t('blocked', '受阻') }[
      result.status
    ]
  return (
    <details id={id} className="co-card" open={open}>
      <summary className="co-summary">
        <b className="co-grow co-clip">{key}</b>
        {locks.length > 0 && <Tag>{t('Set by you', '已由你锁定')}</Tag>}
        <span className="co-muted">
          <Who agentId={ownerId} group={group} />
        </span>
        <StateTag label={assignmentLabel(assignment, work)} />
      </summary>
      <div className="co-stack">
        <Markdown text={requirements} />
        {after.length > 0 && (
          <p className="co-muted">
            {t('After: ', '前置：')}
            {after.join(', ')}
          </p>
        )}
        {assignment.setup?.failure && (
          <Part heading={t('Setup failed', '安装命令失败')}>
            <CheckOutput run={assignment.setup.failure} />
          </Part>
        )}
        {check !== null && (
          <Part
            heading={
              <>
                {t('Check', '检查')}
                {checkRun && `${t(': ', '：')}${endOf(checkRun)[1]}`}
              </>
            }
          >
            <CheckOutput run={checkRun ?? { command: check, output: '' }} />
          </Part>
        )}
        {result && (
          <Part
            heading={
              <>
                {t('Result', '结果')}
                <Who agentId={result.agentId} />
                {status}
              </>
            }
          >
            <LinkedMarkdown scope={{ groupId: work.groupId, workId: work.id }} text={result.summary} />
          </Part>
        )}
        {paths.length > 0 && (
          <Part heading={t('Files changed', '改动的文件')}>
            <code>{paths.join(', ')}</code>
          </Part>
        )}
        {reviewerId && (
          <Part
            heading={
              <>
                {t('Review', '审查')}
                <Who agentId={review?.agentId ?? reviewerId} />
              </>
            }
          >
            {review && <LinkedMarkdown scope={{ groupId: work.groupId, workId: work.id }} text={review.reasons} />}
          </Part>
        )}
        {result && (
          <div className="co-line co-tight">
            <EvidenceTags assignment={assignment} work={work} />
          </div>
        )}
        {isLive(work) && <Overrides group={group} work={work} assignment={assignment} />}
      </div>
    </details>
  )
}

function Part({ heading, children }: { heading: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="co-stack co-tight">
      <div className="co-line co-muted">{heading}</div>
      {children}
    </div>
  )
}
