import { Plus, Split, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { WorkSummary } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { listGoals } from '../../text/goal-list.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, IconButton } from '../ui/basics.tsx'
import { Check, Field, Select, TextArea, useDraft, useKeptDraft } from '../ui/form.tsx'
import { Dialog } from '../ui/overlays.tsx'
import { workName } from './name.ts'

export function AddGoalsDialog({ groupId }: { groupId: string }): ReactNode {
  const { value, set, bind, reset } = useKeptDraft(`goals.${groupId}`, { texts: [''], after: '', chained: false })
  const { texts, after, chained } = value
  const goals = texts.map((text) => text.trim()).filter(Boolean)
  const [added, setAdded] = useState<number>()
  const replace = (index: number, ...others: string[]): void => set({ texts: texts.toSpliced(index, 1, ...others) })
  const addField = (): void => {
    setAdded(texts.length)
    set({ texts: [...texts, ''] })
  }
  return (
    <Dialog
      title={t('Add goals', '添加目标')}
      action={goals.length > 1 ? t(`Add ${goals.length} goals`, `添加 ${goals.length} 个目标`) : t('Add', '添加')}
      ready={goals.length > 0}
      run={() => call('work.create', { groupId, goals, after: after || null, chained }).then(reset)}
    >
      <p className="co-muted">
        {t(
          'Each becomes a work of its own, and costs nothing until it starts.',
          '每个目标都是一个独立的事项，开始之前不产生费用。',
        )}
      </p>
      {texts.map((text, index) => {
        const { goals: listed, leftOut } = listGoals(text)
        const label = t(`Goal ${index + 1}`, `目标 ${index + 1}`)
        return (
          <div key={index} className="co-stack co-tight">
            <div className="co-line co-nowrap">
              <TextArea
                rows={Math.min(6, Math.max(texts.length > 1 ? 1 : 3, text.split('\n').length))}
                aria-label={label}
                placeholder={index === 0 ? t('A goal, or a pasted list', '输入目标，或粘贴一个列表') : label}
                autoFocus={index === added}
                value={text}
                onChange={(typed) => replace(index, typed)}
              />
              {texts.length > 1 && (
                <IconButton
                  icon={X}
                  label={t(`Remove goal ${index + 1}`, `移除目标 ${index + 1}`)}
                  onClick={() => replace(index)}
                />
              )}
            </div>
            {listed.length > 1 && (
              <div className="co-line">
                <Button icon={Split} onClick={() => replace(index, ...listed)}>
                  {t(`Split into ${listed.length} goals`, `拆成 ${listed.length} 个目标`)}
                </Button>
                {leftOut.length > 0 && (
                  <span className="co-muted">
                    {t('Leaves out: ', '将略去：')}
                    {headline(leftOut.join(' · '))}
                  </span>
                )}
              </div>
            )}
          </div>
        )
      })}
      <div>
        <Button icon={Plus} onClick={addField}>
          {t('Another goal', '再加一个')}
        </Button>
      </div>
      <AfterField groupId={groupId} {...bind('after')} />
      {texts.length > 1 && (
        <Check {...bind('chained')}>{t('Each builds on the one before', '每个目标都基于上一个的结果')}</Check>
      )}
    </Dialog>
  )
}

export function EditWorkDialog({ work }: { work: WorkSummary }): ReactNode {
  const [seen, setSeen] = useState(work)
  const { id: workId, groupId, revision, startedAt } = seen
  const { value, bind } = useDraft({ goal: seen.goal, after: seen.after ?? '' })
  async function save(): Promise<void> {
    try {
      await call('work.update', { workId, revision, goal: value.goal, after: value.after || null })
    } catch (error) {
      // The form shows the present goal above what was typed, so that a second Save is an informed one.
      setSeen(await call('work.get', { workId }))
      throw error
    }
  }
  return (
    <Dialog
      title={t('Edit the goal', '编辑目标')}
      action={t('Save', '保存')}
      ready={value.goal.trim() !== ''}
      run={save}
    >
      {seen.goal !== work.goal && (
        <p className="co-banner co-text" data-tone="warn">
          {t('The goal is now: ', '当前的目标是：')}
          {seen.goal}
        </p>
      )}
      <Field label={t('Goal', '目标')}>
        <TextArea {...bind('goal')} />
      </Field>
      {startedAt === null && <AfterField groupId={groupId} except={workId} {...bind('after')} />}
    </Dialog>
  )
}

function AfterField({
  groupId,
  except,
  ...input
}: {
  groupId: string
  except?: string
  value: string
  onChange(workId: string): void
}): ReactNode {
  const all = useRead('work.list', { groupId }).data?.works ?? []
  const choices = all.filter(({ id, state }) => id === input.value || (id !== except && state !== 'stopped'))
  if (choices.length === 0 && input.value === '') return null
  return (
    <Field
      label={t('Comes after', '接续于')}
      hint={t('It waits for that work, and starts from its result.', '等该事项完成后，从它的结果开始。')}
    >
      <Select
        options={[
          ['', t('No other work', '不接续其他事项')],
          ...choices.map((work): [string, string] => [work.id, `${workName(work)} · ${headline(work.goal)}`]),
        ]}
        {...input}
      />
    </Field>
  )
}
