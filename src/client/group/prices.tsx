import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { GroupUsage, Price } from '../../contract/progress.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, Section } from '../ui/basics.tsx'
import { Field, NumberInput, useDraft } from '../ui/form.tsx'
import { Dialog, showDialog } from '../ui/overlays.tsx'

/** Of the models that the members have used, and those that they would use. */
export function Prices({ group, usage }: { group: Group; usage: GroupUsage }): ReactNode {
  const { byId } = useAgents()
  const prices = useRead('price.list', {}).data?.prices
  const byDefault = useRead('catalog.get', {}).data?.defaults.model
  const chosen = group.memberIds.flatMap((id) => [
    group.overrides[id]?.model ?? byId.get(id)?.model ?? byDefault,
    byId.get(id)?.fallbackModel,
  ])
  const models = new Set([
    ...chosen.flatMap((ref) => (ref ? `${ref.provider}/${ref.model}` : [])),
    ...usage.members.flatMap((member) => member.models.map(({ model }) => model)),
  ])
  return (
    <Section title={t('Prices', '单价')}>
      <ul className="co-list">
        {Array.from(models, (model) => (
          <li key={model}>
            <code className="co-grow">{model}</code>
            <span className="co-muted">{describePrice(prices?.[model])}</span>
            <Button onClick={() => showDialog(<PriceDialog model={model} price={prices?.[model]} />)}>
              {t('Set the price', '设置单价')}
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  )
}

function describePrice(price: Price | undefined): string {
  if (!price) return t('No price yet', '尚未设置')
  const { input, cachedInput, output } = price
  return t(
    `${input} input, ${cachedInput} cached, ${output} output, per million`,
    `每百万 Token：输入 ${input}，缓存 ${cachedInput}，输出 ${output}`,
  )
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
