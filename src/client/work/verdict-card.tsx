import type { ReactNode } from 'react'
import type { CopyChecks } from '../../contract/checks.ts'
import { passes, type Proof, type ProtectedEdit } from '../../contract/proof.ts'
import type { Work } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { inLanguage, t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { Button, Problem, StateTag, Tag } from '../ui/basics.tsx'
import type { Label } from '../words.ts'
import { CheckOutput } from './check-output.tsx'
import { VerdictBadge } from './verdict.tsx'

/** A work's verdict and what it rests on. Before there is one, the checks that it will be held to. */
export function VerdictCard({ work }: { work: Work }): ReactNode {
  const { verdict, verdictNote, proof, project, ownChecks, hasOldSettings, state } = work
  const checks = [...project.checks, ...ownChecks]
  if (!verdictNote && !hasOldSettings && (checks.length === 0 || state === 'stopped')) return null
  const title = t('Verdict', '验证结果')
  return (
    <section className="co-card" aria-label={title}>
      <div className="co-line co-tight">
        <h2 className="co-muted">{title}</h2>
        {verdict && <VerdictBadge verdict={verdict} />}
      </div>
      {verdictNote && <p className="co-text">{inLanguage(verdictNote)}</p>}
      {verdict === 'tests-changed' && (
        <p className="co-muted">
          {t(
            'That is right if a test had to change, or is the first. It is also how a result is faked, so read these edits.',
            '如果测试本就需要修改，或者这是第一个测试，这是正常的；但伪造结果也是这样做的，请查看这些改动。',
          )}
        </p>
      )}
      {verdictNote && checks.length === 0 && (
        <p className="co-muted">
          {t("Add a check in the group's settings to have works verified.", '在群设置中添加检查，事项才能得到验证。')}
        </p>
      )}
      {!verdictNote && checks.length > 0 && (
        <p className="co-text co-muted">
          {t('Before it ends, Cohort runs on fresh copies: ', '结束之前，Cohort 会在全新副本中运行：')}
          <code>{checks.join(', ')}</code>
        </p>
      )}
      {proof && <Evidence work={work} proof={proof} />}
      {hasOldSettings && <OldSettings work={work} />}
    </section>
  )
}

function Evidence({ work, proof }: { work: Work; proof: NonNullable<Work['proof']> }): ReactNode {
  const { result, knownTests, startCode, outdated } = proof
  const outcome = (copy: CopyChecks): Label =>
    passes(copy) ? [outdated ? 'plain' : 'good', t('Passed', '通过')] : ['bad', t('Failed', '未通过')]
  // The old code is meant to fail, so neither outcome is a fault.
  const before = (copy: CopyChecks): Label => [
    'plain',
    passes(result) && !passes(copy) ? t('Fails without the change', '没有此改动则不通过') : outcome(copy)[1],
  ]
  const runs = [
    { name: t('The result', '结果'), copy: result, labelOf: outcome },
    {
      name: t('The result, with the tests as they were', '结果，配原有的测试'),
      copy: proof.protectedEditCount > 0 ? knownTests : null,
      labelOf: outcome,
    },
    {
      name: passes(result)
        ? t("The old code, with the result's tests", '原有代码，配结果中的测试')
        : t('The project as it was at the start', '开始时的项目'),
      copy: startCode,
      labelOf: before,
    },
  ]
  return (
    <>
      {outdated && result && <p className="co-muted">{t('From an earlier run:', '以下来自较早的一次运行：')}</p>}
      <ProtectedEdits work={work} proof={proof} />
      {runs.map(
        ({ name, copy, labelOf }) =>
          copy && (
            <details key={name} className="co-stack co-tight" open={labelOf(copy)[0] === 'bad'}>
              <summary className="co-summary">
                <span className="co-grow">{name}</span>
                <StateTag label={labelOf(copy)} />
              </summary>
              <div className="co-stack co-tight">
                {[copy.setup ?? [], copy.checks].flat().map((run, index) => (
                  <CheckOutput key={index} run={run} />
                ))}
              </div>
            </details>
          ),
      )}
    </>
  )
}

function ProtectedEdits({
  work,
  proof: { protectedEdits, protectedEditCount },
}: {
  work: Work
  proof: Proof
}): ReactNode {
  if (protectedEditCount === 0) return null
  const labels: Record<ProtectedEdit['change'], Label> = {
    added: ['plain', t('Added', '新增')],
    changed: ['warn', t('Changed', '修改')],
    deleted: ['warn', t('Deleted', '删除')],
  }
  const more = protectedEditCount - protectedEdits.length
  return (
    <details className="co-stack co-tight" open={protectedEdits.some(({ change }) => change !== 'added')}>
      <summary className="co-summary">
        <span className="co-grow">{t('Edits to tests and to how they run', '对测试及其运行方式的改动')}</span>
        <Tag>{protectedEditCount}</Tag>
      </summary>
      <ul className="co-list">
        {protectedEdits.map(({ path, change }) => (
          <li key={path}>
            <button type="button" className="co-link co-grow" onClick={() => openWork(work, 'changes', path)}>
              <code className="co-text">{path}</code>
            </button>
            <StateTag label={labels[change]} />
          </li>
        ))}
      </ul>
      {more > 0 && <p className="co-muted">{t(`And ${more} more.`, `另有 ${more} 项。`)}</p>}
    </details>
  )
}

function OldSettings({ work: { id: workId } }: { work: Work }): ReactNode {
  const moving = useTask(() => call('work.useCurrentSettings', { workId }))
  return (
    <>
      <div className="co-banner co-line" data-tone="info">
        <span className="co-grow">
          {t("The project's settings have changed since this work was queued.", '此事项排队之后，项目设置有了改动。')}
        </span>
        <Button onClick={() => moving.mutate()}>{t('Use the current ones', '改用当前设置')}</Button>
      </div>
      <Problem error={moving.error} />
    </>
  )
}
