import type { ReactNode } from 'react'
import type { Kept, Work } from '../../contract/work.ts'
import { t } from '../language.ts'
import { Section, Tag } from '../ui/basics.tsx'

const NAMES_SHOWN = 20

function labelOf(kind: Kept['kind']): string {
  return {
    ignored: t('Ignored by git', '被 git 忽略'),
    repository: t('Nested repository', '嵌套仓库'),
    submodule: t('In a submodule', '位于子模块'),
    branch: t('On another branch', '位于其他分支'),
    uncommitted: t('Not committed', '未提交'),
  }[kind]
}

export function KeptInWorktrees({ work }: { work: Work }): ReactNode {
  const keepers = work.assignments.filter(({ kept }) => kept.length > 0)
  if (keepers.length === 0) return null
  return (
    <Section title={t('Kept, but not merged', '已保留，但未合并')}>
      <p className="co-muted">
        {t(
          "A commit doesn't hold these. They stay in the worktree where they were made.",
          '提交不包含以下内容。它们保留在各自的工作树中。',
        )}
      </p>
      {keepers.map(({ id, key, kept, worktree }) => (
        <div key={id} className="co-card">
          <b>{key}</b>
          <p className="co-text co-muted">{worktree}</p>
          {[...Map.groupBy(kept, ({ kind }) => kind)].map(([kind, items]) => (
            <p key={kind} className="co-text">
              <Tag tone="warn">{labelOf(kind)}</Tag>{' '}
              <code>
                {items
                  .slice(0, NAMES_SHOWN)
                  .map(({ name }) => name)
                  .join(', ')}
              </code>
              {items.length > NAMES_SHOWN && t(` and ${items.length - NAMES_SHOWN} more`, ` 等 ${items.length} 项`)}
            </p>
          ))}
        </div>
      ))}
    </Section>
  )
}
