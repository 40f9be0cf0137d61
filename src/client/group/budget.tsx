import type { ReactNode } from 'react'
import { isOpen, type Group, type GroupStatus } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { formatNumber, t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'

/** Shows only at or over the budget. */
export function BudgetBanner({ group, status }: { group: Group; status?: GroupStatus }): ReactNode {
  const { id: groupId, tokenBudget, stopAtBudget, paused } = group
  const usage = useRead('group.usage', tokenBudget > 0 ? { groupId } : null).data
  const excess = usage ? usage.inputTokens + usage.outputTokens - tokenBudget : -1
  if (excess < 0) return null

  const atLeast = usage?.coverage === 'partial' ? t('at least ', '至少 ') : ''
  const [tokens, percent] = [formatNumber(excess), Math.round((100 * excess) / tokenBudget)]
  return (
    <div className="co-banner co-heading" data-tone="bad" role="status">
      <p className="co-grow">
        {t(
          `Over the budget by ${atLeast}${tokens} tokens (${percent}%).`,
          `已超出预算 ${atLeast}${tokens} Token（${percent}%）。`,
        )}
        {stopAtBudget && t(' No model is called until you raise it.', '提高预算前不会再调用模型。')}
      </p>
      {!paused && status?.dispatches.some(({ state }) => isOpen(state)) && (
        <Button onClick={() => attempt(call('group.pause', { groupId }))}>{t('Pause', '暂停')}</Button>
      )}
      <Button onClick={() => go({ name: 'group', groupId, panel: 'settings' })}>
        {t('Edit the budget', '修改预算')}
      </Button>
    </div>
  )
}
