import type { ReactNode } from 'react'
import type { GroupSettings } from '../../contract/groups.ts'
import { t } from '../language.ts'
import { FormSection } from '../ui/basics.tsx'
import { Check, Field, NumberInput, type Draft } from '../ui/form.tsx'

export function QueueSettings({ draft: { value, bind } }: { draft: Draft<GroupSettings> }): ReactNode {
  return (
    <FormSection title={t('Queue', '队列')}>
      <div className="co-pair">
        <Field
          label={t('Works at once', '同时进行的事项数')}
          hint={t('More than one needs isolated worktrees.', '多于一个时需要独立工作树。')}
        >
          <NumberInput required min={1} max={16} disabled={!value.worktrees} {...bind('parallelWorks')} />
        </Field>
        <Field
          label={t('Tokens for each work', '每个事项的 Token 预算')}
          hint={t('At this many, a work waits for you. 0 is no limit.', '用到这个数时，事项会等你处理。0 表示不限。')}
        >
          <NumberInput required min={0} {...bind('workBudget')} />
        </Field>
      </div>
      <Check {...bind('unattended')}>
        {t(
          'Unattended: after DSH restarts, go on without me, except where it is unknown what a command did',
          '无人值守：DSH 重启后自动继续，除非无法确定某条命令是否已生效',
        )}
      </Check>
    </FormSection>
  )
}
