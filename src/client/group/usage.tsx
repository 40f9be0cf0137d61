import type { ReactNode } from 'react'
import { amountPhrase, costPhrase } from '../../contract/cost.ts'
import { isOpen, type Group, type GroupStatus } from '../../contract/groups.ts'
import type { GroupUsage, MemberUsage, Tokens } from '../../contract/progress.ts'
import { useRead } from '../api/queries.ts'
import { WorkRows } from '../home/row.tsx'
import { counted, formatDuration, formatNumber, inLanguage, t } from '../language.ts'
import { Who } from '../ui/avatar.tsx'
import { Empty, Loaded, Section, StateTag } from '../ui/basics.tsx'
import { dispatchLabel, tokenSummary, type Label } from '../words.ts'
import { Budget, BudgetBanner } from './budget.tsx'
import { Prices } from './prices.tsx'
import { UsageChart } from './usage-chart.tsx'

export function UsagePanel({ group, status }: { group: Group; status?: GroupStatus }): ReactNode {
  const works =
    useRead('work.list', { groupId: group.id }).data?.works.filter(({ startedAt }) => startedAt !== null) ?? []
  const stateOf = (agentId: string): Label => {
    const run = status?.dispatches.find((dispatch) => dispatch.agentId === agentId && isOpen(dispatch.state))
    return run ? dispatchLabel(run.state) : ['plain', t('Idle', '空闲')]
  }
  return (
    <Loaded query={useRead('group.usage', { groupId: group.id })}>
      {(usage) => (
        <>
          <BudgetBanner group={group} status={status} />
          <div className="co-totals">
            <TotalCost usage={usage} />
            <Totals usage={usage} />
          </div>
          <Prices group={group} usage={usage} />
          <WorkRows title={t('By work', '按事项')} works={works} first={5} />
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

function TotalCost({ usage: { cost, coverage } }: { usage: GroupUsage }): ReactNode {
  const title = t('Total cost', '总费用')
  const note = cost
    ? cost.partial &&
      (coverage === 'partial'
        ? t('The provider did not report the tokens of some calls.', '提供方未报告部分调用的 Token。')
        : t('A model that was used has no price.', '有用到的模型尚未设置单价。'))
    : t('It shows once a model with a price has run.', '设置单价的模型运行后即会显示。')
  return (
    <section className="co-card" aria-label={title}>
      <span className="co-line co-muted">{title}</span>
      <p className="co-figure">{cost ? inLanguage(amountPhrase(cost)) : '—'}</p>
      {note && <p className="co-muted">{note}</p>}
    </section>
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
    <>
      {cards.map(([title, tokens, note], index) => (
        <div key={title} className="co-card">
          <div className="co-line">
            <span className="co-grow co-muted">{title}</span>
            {(index === 0 || coverage === 'partial') && <StateTag label={labels[coverage]} />}
          </div>
          <p className="co-figure">{coverage === 'none' ? '—' : formatNumber(tokens)}</p>
          {coverage !== 'none' && note && <p className="co-muted">{note}</p>}
        </div>
      ))}
    </>
  )
}

function Member({ group, member, state }: { group: Group; member: MemberUsage; state: Label }): ReactNode {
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
                {inLanguage(costPhrase({ ...used, cost: { amount: used.cost, partial: used.coverage === 'partial' } }))}
              </b>
            )}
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
