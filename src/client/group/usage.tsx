import type { ReactNode } from 'react'
import { isOpen, type Group, type GroupStatus } from '../../contract/groups.ts'
import type { GroupUsage, MemberUsage, Price, Tokens } from '../../contract/progress.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { counted, formatDuration, formatNumber, language, t } from '../language.ts'
import { Who } from '../ui/avatar.tsx'
import { Button, Empty, Loaded, Section, StateTag } from '../ui/basics.tsx'
import { Field, NumberInput, useDraft } from '../ui/form.tsx'
import { Dialog, showDialog } from '../ui/overlays.tsx'
import { dispatchLabel, tokenSummary, type Label } from '../words.ts'
import { Budget, BudgetBanner } from './budget.tsx'
import { UsageChart } from './usage-chart.tsx'

export function UsagePanel({ group, status }: { group: Group; status?: GroupStatus }): ReactNode {
  const stateOf = (agentId: string): Label => {
    const run = status?.dispatches.find((dispatch) => dispatch.agentId === agentId && isOpen(dispatch.state))
    return run ? dispatchLabel(run.state) : ['plain', t('Idle', '空闲')]
  }
  return (
    <Loaded query={useRead('group.usage', { groupId: group.id })}>
      {(usage) => (
        <>
          <BudgetBanner group={group} status={status} />
          <Totals usage={usage} />
          <Budget group={group} used={usage.inputTokens + usage.outputTokens} />
          {usage.series.length > 0 && (
            <Section title={t('Tokens over time', 'Token 用量趋势')}>
              <UsageChart series={usage.series} />
            </Section>
          )}
          <Section title={t('By member', '按成员')}>
            {usage.members.length === 0 && (
              <Empty>
                {t('Nobody has run yet. Send the group a message.', '还没有成员运行过，先给群发一条消息吧。')}
              </Empty>
            )}
            {usage.members.map((member) => (
              <Member key={member.agentId} group={group} member={member} state={stateOf(member.agentId)} />
            ))}
          </Section>
        </>
      )}
    </Loaded>
  )
}

function Totals({
  usage: { inputTokens, cachedInputTokens, outputTokens, coverage },
}: {
  usage: GroupUsage
}): ReactNode {
  const labels: Record<typeof coverage, Label> = {
    complete: ['good', t('Complete', '完整')],
    partial: ['warn', t('Partial', '不完整')],
    none: ['plain', t('Not reported', '未报告')],
  }
  const total = inputTokens + outputTokens
  const share = `${formatNumber(cachedInputTokens)} (${Math.round((100 * cachedInputTokens) / (inputTokens || 1))}%)`
  const cards = [
    [t('Total tokens', '总 Token'), total],
    [t('Input', '输入'), inputTokens, t(`${share} cached`, `缓存命中 ${share}`)],
    [t('Output', '输出'), outputTokens],
  ] as const
  return (
    <div className="co-triple">
      {cards.map(([title, tokens, note]) => (
        <div key={title} className="co-card">
          <div className="co-line">
            <span className="co-grow co-muted">{title}</span>
            <StateTag label={labels[coverage]} />
          </div>
          <p className="co-figure">{coverage === 'none' ? '—' : formatNumber(tokens)}</p>
          {coverage !== 'none' && note && <p className="co-muted">{note}</p>}
        </div>
      ))}
    </div>
  )
}

function Member({ group, member, state }: { group: Group; member: MemberUsage; state: Label }): ReactNode {
  const prices = useRead('price.list', {}).data?.prices
  const counts = [
    counted(member.modelCalls, 'model call', '次模型调用'),
    t(`${member.meteredCalls} metered`, `${member.meteredCalls} 次已计量`),
    counted(member.toolCalls, 'tool call', '次工具调用'),
    t(`ran ${formatDuration(member.runMs)}`, `运行 ${formatDuration(member.runMs)}`),
  ]
  return (
    <div className="co-card">
      <div className="co-line">
        <b className="co-grow">
          <Who agentId={member.agentId} group={group} />
        </b>
        <StateTag label={state} />
      </div>
      <p className="co-muted">{counts.join(' · ')}</p>
      <ul className="co-list">
        {member.models.map((used) => (
          <li key={used.model}>
            <code className="co-grow">{used.model}</code>
            {inputAndOutput(used)}
            {used.cost !== null && (
              <b>
                {t('Cost ', '费用 ')}
                {used.cost.toLocaleString(language(), { maximumSignificantDigits: 3 })}
              </b>
            )}
            <Button onClick={() => showDialog(<PriceDialog model={used.model} price={prices?.[used.model]} />)}>
              {t('Set the price', '设置单价')}
            </Button>
          </li>
        ))}
      </ul>
    </div>
  )
}

function inputAndOutput(tokens: Tokens): string {
  if (tokens.coverage === 'none') return tokenSummary(tokens)
  const [input, output] = [formatNumber(tokens.inputTokens), formatNumber(tokens.outputTokens)]
  return tokenSummary(tokens) + t(`: ${input} input, ${output} output`, `：输入 ${input}，输出 ${output}`)
}

function PriceDialog({ model, price }: { model: string; price?: Price }): ReactNode {
  const { value, bind } = useDraft(price ?? { input: Number.NaN, cachedInput: Number.NaN, output: Number.NaN })
  const empty = Object.values(value).filter((amount) => Number.isNaN(amount)).length
  return (
    <Dialog
      title={model}
      action={t('Save', '保存')}
      ready={empty === 0 || empty === 3}
      run={() => call('price.set', { model, price: empty > 0 ? null : value })}
    >
      <p className="co-muted">
        {t(
          'Per million tokens, in your own currency. Empty all three to remove the price.',
          '每百万 Token 的价格，币种自定。三项都留空即删除单价。',
        )}
      </p>
      <Field label={t('Input', '输入')}>
        <NumberInput min={0} step="any" {...bind('input')} />
      </Field>
      <Field label={t('Cached input', '缓存输入')}>
        <NumberInput min={0} step="any" {...bind('cachedInput')} />
      </Field>
      <Field label={t('Output', '输出')}>
        <NumberInput min={0} step="any" {...bind('output')} />
      </Field>
    </Dialog>
  )
}
