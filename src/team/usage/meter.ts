import type { ModelRef } from '../../contract/fields.ts'
import type { CallObserver } from '../../host/port.ts'
import { snapshotsOf } from '../dispatch/snapshots.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Turn } from '../dispatch/turn.ts'
import { HOLD_TEXT } from '../groups/needs.ts'
import { groups } from '../groups/store.ts'
import { notify } from '../notifications.ts'
import { say } from '../../contract/phrase.ts'
import type { Session } from '../sessions/store.ts'
import type { Team } from '../team.ts'
import { isOverBudget } from './totals.ts'

const HOUR_MS = 3_600_000
/** Starting git or a session blocks the process for a while, so that waits until the request is on its way. */
const REQUEST_LEAVES_MS = 20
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

const UPSERT = `INSERT INTO usage (hour, groupId, agentId, model, ${COUNTERS.join()}) VALUES (?, ?, ?, ?${', ?'.repeat(COUNTERS.length)})
  ON CONFLICT DO UPDATE SET ${COUNTERS.map((name) => `${name} = ${name} + excluded.${name}`).join()}`

export function addUsage(team: Team, { groupId, agentId, model }: UsageKey, counts: Partial<Counters>): void {
  const hours = counts.metered ? [ALL_TIME, Math.floor(team.clock.now() / HOUR_MS) * HOUR_MS] : [ALL_TIME]
  for (const hour of hours)
    team.db.run(UPSERT, hour, groupId, agentId, model, ...COUNTERS.map((name) => counts[name] ?? 0))
  team.db.changed('usage', groupId || null)
}

/** A control chat is the human's own, and no part of its group's usage. */
export function payingGroupId({ chatId, groupId }: Session): string | null {
  return chatId ? null : groupId
}

/** A call is counted before it is made, so that one lost in a crash shows as unmetered and not as free. */
export function meterCall(
  team: Team,
  session: Session,
  ref: ModelRef,
  turn: Turn | undefined,
  isReply: boolean,
): CallObserver {
  const groupId = payingGroupId(session)
  const key = { groupId: groupId ?? '', agentId: session.agentId ?? '', model: `${ref.provider}/${ref.model}` }
  const dispatchId = (session.parentId ? team.turns.get(session.parentId) : turn)?.dispatchId ?? null
  team.db.transact(() => {
    addUsage(team, key, { calls: 1 })
    const dispatch = dispatches.find(team, dispatchId)
    if (dispatch) dispatches.update(team, dispatch.id, { modelCalls: dispatch.modelCalls + 1 })
  })
  team.callsInFlight.add(key)
  const shown = isReply ? turn : undefined
  if (shown) {
    Object.assign(shown, { phase: 'waiting', text: '', thinking: '' })
    team.live.touch(shown)
    team.clock.after(REQUEST_LEAVES_MS, () => {
      shown.requested.resolve()
      if (!shown.over.signal.aborted) snapshotsOf(team, session)?.whileModelThinks()
    })
  }
  return {
    delta(kind, text) {
      if (!shown) return
      shown[kind] += text
      shown.phase = kind === 'text' ? 'replying' : 'thinking'
      team.live.touch(shown)
    },
    end(usage) {
      team.callsInFlight.delete(key)
      team.db.transact(() => {
        if (usage === null || usage === 'declined') return addUsage(team, key, { declined: usage ? 1 : 0 })
        const group = groups.find(team, groupId)
        const wasOver = group && isOverBudget(team, group)
        addUsage(team, key, { metered: 1, ...usage })
        const dispatch = dispatches.find(team, dispatchId)
        if (dispatch)
          dispatches.update(team, dispatch.id, { tokens: (dispatch.tokens ?? 0) + usage.input + usage.output })
        if (group && !wasOver && isOverBudget(team, group)) {
          const text = group.settings.stopAtBudget
            ? HOLD_TEXT.budget
            : say('The group is over its token budget.', '此群已超出 Token 预算。')
          notify(team, group.id, 'budget', text)
        }
      })
    },
  }
}
