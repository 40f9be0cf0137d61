import { useEffect, useRef, type ReactNode } from 'react'
import { isOpen, type Group, type GroupStatus } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useChange, useRead } from '../api/queries.ts'
import { formatNumber, t } from '../language.ts'
import { go } from '../navigation.ts'
import { remembered } from '../stored.ts'
import { Button, Problem, Section } from '../ui/basics.tsx'
import { Check, Form, NumberInput, useKeptDraft } from '../ui/form.tsx'
import { attempt, toast } from '../ui/overlays.tsx'

const wantsFocus = remembered('budget.focus', false)

export function editBudget(groupId: string): void {
  wantsFocus.set(true)
  go({ name: 'group', groupId, panel: 'usage' })
}

/** Shows only at or over the budget. */
export function BudgetBanner({ group, status }: { group: Group; status?: GroupStatus }): ReactNode {
  const { id: groupId, tokenBudget, stopAtBudget, paused } = group
  const usage = useRead('group.usage', tokenBudget > 0 ? { groupId } : null).data
  const excess = usage ? usage.inputTokens + usage.outputTokens - tokenBudget : -1
  if (excess < 0) return null

  const atLeast = usage?.coverage === 'partial' ? t('at least ', '至少 ') : ''
  const [used, budget] = [formatNumber(tokenBudget + excess), formatNumber(tokenBudget)]
  const [tokens, percent] = [formatNumber(excess), Math.round((100 * excess) / tokenBudget)]
  return (
    <div className="co-banner co-heading" data-tone="bad" role="status">
      <p className="co-grow">
        {t(
          `Over the budget by ${atLeast}${tokens} tokens (${percent}%): ${atLeast}${used} used of ${budget}.`,
          `已超出预算 ${atLeast}${tokens} Token（${percent}%）：已用 ${atLeast}${used}，预算 ${budget}。`,
        )}
        {stopAtBudget && t(' No model is called until you raise it.', '提高预算前不会再调用模型。')}
      </p>
      {!paused && status?.dispatches.some(({ state }) => isOpen(state)) && (
        <Button onClick={() => attempt(call('group.pause', { groupId }))}>{t('Pause', '暂停')}</Button>
      )}
      <Button onClick={() => editBudget(groupId)}>{t('Edit the budget', '修改预算')}</Button>
    </div>
  )
}

export function Budget({ group, used }: { group: Group; used: number }): ReactNode {
  const { id: groupId, tokenBudget, stopAtBudget } = group
  const draft = useKeptDraft(`budget.${groupId}`, { tokenBudget, stopAtBudget })
  const saving = useChange('group.update', () => {
    draft.reset()
    toast(t('Saved.', '已保存。'))
  })
  const row = useRef<HTMLDivElement>(null)
  const focus = wantsFocus.useValue()
  useEffect(() => {
    if (!focus) return
    row.current?.querySelector('input')?.focus()
    wantsFocus.clear()
  }, [focus])
  const label = t('Token budget', 'Token 预算')
  return (
    <Section title={t('Budget', '预算')}>
      {tokenBudget > 0 && (
        <div
          className="co-meter"
          data-tone={used < tokenBudget ? 'info' : 'bad'}
          role="meter"
          aria-label={t('Budget used', '已用预算')}
          aria-valuenow={Math.min(used, tokenBudget)}
          aria-valuemin={0}
          aria-valuemax={tokenBudget}
        >
          <div style={{ width: `${Math.min(100, (100 * used) / tokenBudget)}%` }} />
        </div>
      )}
      <p className="co-muted">
        {tokenBudget > 0
          ? t(
              `${formatNumber(used)} of a budget of ${formatNumber(tokenBudget)} tokens`,
              `已用 ${formatNumber(used)}，预算 ${formatNumber(tokenBudget)} Token`,
            )
          : t('Input and output both count. 0 is no budget.', '输入和输出都计入预算，0 表示不设预算。')}
      </p>
      <Form onSubmit={() => saving.mutate({ groupId, ...draft.changes })}>
        <div ref={row} className="co-line co-budget">
          <NumberInput required min={0} aria-label={label} title={label} {...draft.bind('tokenBudget')} />
          <Check {...draft.bind('stopAtBudget')}>{t('Stop at budget', '达到预算即停止')}</Check>
          <Button primary type="submit" disabled={!draft.isDirty || saving.isPending}>
            {t('Save', '保存')}
          </Button>
        </div>
        <Problem error={saving.error} />
      </Form>
    </Section>
  )
}
