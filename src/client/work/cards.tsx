import type { ReactNode } from 'react'
import type { Need } from '../../contract/groups.ts'
import { AWAITS_ACCEPTANCE } from '../../contract/proof.ts'
import type { Work } from '../../contract/work.ts'
import { QuotedLines } from '../changes/quoted-lines.tsx'
import { LinkedMarkdown } from '../files/links.tsx'
import { inLanguage, t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { NeedCard } from '../needs/card.tsx'
import { Button } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { isLive } from './actions.tsx'
import { EvidenceTags } from './labels.tsx'

export function WorkCards({ work, children }: { work: Work; children: ReactNode }): ReactNode {
  const { goal, changes, brief, reports, assignments } = work
  const scope = { groupId: work.groupId, workId: work.id }
  const results = assignments.filter(({ evidence }) => evidence.length > 0)
  const isReported = ['completed', 'awaiting-acceptance'].includes(work.state) && brief?.outdated === false
  const progress = brief && (
    <>
      <LinkedMarkdown scope={scope} text={brief.progress} />
      {brief.next && (
        <>
          <b>{t('Next', '下一步')}</b>
          <LinkedMarkdown scope={scope} text={brief.next} />
        </>
      )}
    </>
  )
  return (
    <div className="co-pair">
      <Card title={t('Goal and constraints', '目标与约束')}>
        <Markdown text={goal} />
        {changes.map((change, index) => (
          <p key={index} className="co-text">
            <span className="co-muted">{t('You added: ', '你补充：')}</span>
            <QuotedLines text={change} />
          </p>
        ))}
        {work.needsAcceptance && (
          <p className="co-muted">{t('It ends only with your acceptance.', '需经你验收才算结束。')}</p>
        )}
      </Card>
      <Card title={isReported ? t('Final report', '最终报告') : t('Progress and next step', '进展与下一步')}>
        {!brief && <p className="co-muted">{noBriefText(work)}</p>}
        {brief?.outdated ? (
          <details>
            <summary className="co-summary co-muted">{t('Outdated brief', '已过时的简报')}</summary>
            {progress}
          </details>
        ) : (
          progress
        )}
      </Card>
      <Card title={t('Results', '结果')}>
        {results.length + reports.length === 0 && (
          <p className="co-muted">{isLive(work) ? t('None yet.', '暂无。') : t('None.', '无。')}</p>
        )}
        {results.map((assignment) => (
          <div key={assignment.id} className="co-line co-tight">
            <b>{assignment.key}</b>
            <EvidenceTags assignment={assignment} work={work} />
          </div>
        ))}
        {reports.map(({ text, sources }, index) => (
          <div key={index}>
            <LinkedMarkdown scope={scope} text={text} />
            <p className="co-muted">{sources.join(', ')}</p>
          </div>
        ))}
      </Card>
      {children}
    </div>
  )
}

export function Decisions({ work, needs }: { work: Work; needs: Need[] }): ReactNode {
  const { missing, brief } = work
  const scope = { groupId: work.groupId, workId: work.id }
  const obstacles = brief?.outdated ? '' : brief?.obstacles
  return (
    <Card title={t('Obstacles and decisions', '阻碍与决定')}>
      {!missing && !obstacles && needs.length === 0 && !work.readyToReview && (
        <p className="co-muted">{t('Nothing waits for you.', '没有需要你处理的事。')}</p>
      )}
      {missing && (
        <p className="co-text">
          <span className="co-muted">{t('Missing: ', '缺少：')}</span>
          {missing}
        </p>
      )}
      {obstacles && <LinkedMarkdown scope={scope} text={obstacles} />}
      {needs.map((need) => (
        <NeedCard key={need.id} need={need.kind === 'acceptance' ? withoutEvidence(need) : need} />
      ))}
      {work.readyToReview && (
        <>
          <p>
            {work.hindrance
              ? inLanguage(work.hindrance.text)
              : work.isOutsideGit
                ? t(
                    'Its changes are in your folder, and wait for your review.',
                    '它的改动已在你的文件夹中，正等你审阅。',
                  )
                : t('Its changes wait for you to review and commit them.', '它的改动正等你审阅并提交。')}
          </p>
          <div>
            <Button onClick={() => openWork(work, 'changes')}>{t('Review the changes', '审阅改动')}</Button>
          </div>
        </>
      )}
    </Card>
  )
}

/** On this page the verdict's card follows, with all of it. */
function withoutEvidence(need: Need): Need {
  return { ...need, text: AWAITS_ACCEPTANCE, grounds: [] }
}

function noBriefText(work: Work): string {
  if (work.startedAt === null) return t('The captain plans it when it starts.', '事项开始后，队长会制定计划。')
  if (!isLive(work)) return t('The captain wrote no brief.', '队长没有写简报。')
  if (work.assignments.length === 0) return t('The captain has made no plan yet.', '队长还没有制定计划。')
  return t(
    'The captain has written no brief. The assignments below show what runs.',
    '队长还没有写简报。下方的分工显示实际运行情况。',
  )
}

function Card({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="co-card" aria-label={title}>
      <h2 className="co-muted">{title}</h2>
      {children}
    </section>
  )
}
