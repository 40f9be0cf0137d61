// What was spent, as people read it. Prices have no currency, and so neither has a cost.
import { say, type Phrase } from './phrase.ts'
import type { Cost, Usage } from './progress.ts'

const CENT = 0.01

/** The bare figure, to the cent. */
export function amountPhrase({ amount, partial }: Cost): Phrase {
  const figure = amount.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 })
  if (partial) return say(`at least ${figure}`, `至少 ${figure}`)
  return amount > 0 && amount < CENT / 2 ? say(`under ${CENT}`, `不足 ${CENT}`) : say(figure, figure)
}

/** In money, or in tokens where no price is known. */
export function costPhrase({ cost, inputTokens, outputTokens, coverage }: Usage): Phrase {
  if (cost) {
    const { en, zh } = amountPhrase(cost)
    return say(`Cost ${en}`, `费用 ${zh}`)
  }
  if (coverage === 'none') return say('Tokens not reported', '未报告 Token')
  const tokens = (inputTokens + outputTokens).toLocaleString('en')
  return coverage === 'complete'
    ? say(`${tokens} tokens`, `${tokens} Token`)
    : say(`At least ${tokens} tokens`, `至少 ${tokens} Token`)
}
