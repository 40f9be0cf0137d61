import type { GroupUsage, MemberUsage, Price, Tokens, Usage } from '../../contract/progress.ts'
import type { Context } from '../base/context.ts'
import { readSetting } from '../base/preferences.ts'
import type { GroupRow } from '../groups/store.ts'
import { ALL_TIME, type Counters, type UsageKey } from './ledger.ts'

type UsageRow = UsageKey & Counters

const SERIES_POINTS_MAX = 200

export function pricesOf(team: Context): Record<string, Price> {
  return readSetting<Record<string, Price>>(team, 'prices', {})
}

export function isOverBudget(team: Context, { id, settings: { tokenBudget } }: GroupRow): boolean {
  if (tokenBudget === 0) return false
  const rows = rowsOfGroup(team, id)
  return sum(rows, 'input') + sum(rows, 'output') >= tokenBudget
}

export function isStoppedByBudget(team: Context, group: GroupRow): boolean {
  return group.settings.stopAtBudget && isOverBudget(team, group)
}

export function groupUsage(team: Context, groupId: string): GroupUsage {
  const rows = rowsOfGroup(team, groupId)
  const prices = pricesOf(team)
  const members = Array.from(
    Map.groupBy(rows, (row) => row.agentId),
    ([agentId, own]): MemberUsage => ({
      agentId,
      ...tokensOf(team, own),
      modelCalls: sum(own, 'calls'),
      meteredCalls: sum(own, 'metered'),
      toolCalls: sum(own, 'toolCalls'),
      runMs: sum(own, 'runMs'),
      models: own
        .filter((row) => row.model !== '')
        .map((row) => ({ model: row.model, ...tokensOf(team, [row]), cost: costOf(row, prices[row.model]) })),
    }),
  )
  const series = team.db.all<GroupUsage['series'][number]>(
    'SELECT agentId, hour, input + output AS tokens FROM usage WHERE groupId = ? AND hour > ? ORDER BY hour DESC LIMIT ?',
    groupId,
    ALL_TIME,
    SERIES_POINTS_MAX,
  )
  return { ...usageOf(team, rows), members, series: series.toReversed() }
}

/** A captain's first turn counts too: it belongs to the work from the moment that it opens it. */
export function workUsage(team: Context, workId: string): Usage {
  const rows = 'SELECT runUsage.* FROM dispatches JOIN runUsage ON dispatchId = dispatches.id WHERE workId = ?'
  return usageOf(team, team.db.all<UsageRow>(rows, workId))
}

export function usageByAgent(team: Context): (Tokens & { agentId: string })[] {
  const rows = team.db.all<UsageRow>("SELECT * FROM usage WHERE hour = ? AND agentId <> ''", ALL_TIME)
  return Array.from(
    Map.groupBy(rows, (row) => row.agentId),
    ([agentId, own]) => ({ agentId, ...tokensOf(team, own) }),
  )
}

function rowsOfGroup(team: Context, groupId: string): UsageRow[] {
  return team.db.all<UsageRow>('SELECT * FROM usage WHERE hour = ? AND groupId = ?', ALL_TIME, groupId)
}

function usageOf(team: Context, rows: UsageRow[]): Usage {
  const tokens = tokensOf(team, rows)
  if (tokens.coverage === 'none') return { ...tokens, cost: null }
  const prices = pricesOf(team)
  const costs = rows.filter(({ metered }) => metered > 0).map((row) => costOf(row, prices[row.model]))
  const known = costs.filter((cost) => cost !== null)
  // The error of adding binary fractions must not tip a half cent.
  const amount = Number(known.reduce((total, cost) => total + cost, 0).toFixed(9))
  const partial = tokens.coverage === 'partial' || known.length < costs.length
  return { ...tokens, cost: known.length > 0 ? { amount, partial } : null }
}

function tokensOf(team: Context, rows: UsageRow[]): Tokens {
  const pending = [...team.callsInFlight].filter((call) =>
    rows.some((row) => row.groupId === call.groupId && row.agentId === call.agentId && row.model === call.model),
  ).length
  const metered = sum(rows, 'metered')
  // A call that the provider declined used nothing, and one that is still under way may yet report.
  const unmetered = sum(rows, 'calls') - metered - sum(rows, 'declined') - pending
  return {
    inputTokens: sum(rows, 'input'),
    cachedInputTokens: sum(rows, 'cached'),
    outputTokens: sum(rows, 'output'),
    coverage: metered === 0 ? 'none' : unmetered > 0 ? 'partial' : 'complete',
  }
}

function costOf({ input, cached, output, metered }: UsageRow, price: Price | undefined): number | null {
  if (!price || metered === 0) return null
  return ((input - cached) * price.input + cached * price.cachedInput + output * price.output) / 1_000_000
}

function sum(rows: UsageRow[], counter: keyof Counters): number {
  return rows.reduce((total, row) => total + row[counter], 0)
}
