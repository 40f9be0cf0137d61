import type { Context } from '../base/context.ts'

const HOUR_MS = 3_600_000
/** The `hour` of the rows that hold the totals of all time. */
export const ALL_TIME = 0
const COUNTERS = ['calls', 'metered', 'declined', 'input', 'cached', 'output', 'toolCalls', 'runMs'] as const

export type Counters = Record<(typeof COUNTERS)[number], number>

export interface UsageKey {
  /** Empty outside groups. */
  groupId: string
  agentId: string
  /** Empty for what no model accounts for: tool calls and run time. */
  model: string
}

/** The run that a call belongs to, and through which it counts towards a work. */
export interface Payer {
  id: string
  workId: string | null
}

const upsert = (table: string, key: string[]): string =>
  `INSERT INTO ${table} (${[...key, ...COUNTERS].join()}) VALUES (${[...key, ...COUNTERS].map(() => '?').join()})
   ON CONFLICT DO UPDATE SET ${COUNTERS.map((name) => `${name} = ${name} + excluded.${name}`).join()}`
const ADD_TO_HOUR = upsert('usage', ['hour', 'groupId', 'agentId', 'model'])
const ADD_TO_RUN = upsert('runUsage', ['dispatchId', 'groupId', 'agentId', 'model'])

export function addUsage(team: Context, key: UsageKey, counts: Partial<Counters>, run?: Payer): void {
  const values = [key.groupId, key.agentId, key.model, ...COUNTERS.map((name) => counts[name] ?? 0)]
  const hours = counts.metered ? [ALL_TIME, Math.floor(team.clock.now() / HOUR_MS) * HOUR_MS] : [ALL_TIME]
  for (const hour of hours) team.db.run(ADD_TO_HOUR, hour, ...values)
  if (run) team.db.run(ADD_TO_RUN, run.id, ...values)
  team.db.changed('usage', key.groupId || null, run?.workId)
}
