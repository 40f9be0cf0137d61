import type { ModelRef } from '../../contract/fields.ts'
import { say } from '../../contract/phrase.ts'
import type { CallObserver } from '../../host/port.ts'
import { notify } from '../base/notifications.ts'
import { HOLD_TEXT } from '../dispatch/holds.ts'
import { chargeDispatch } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import type { Session } from '../sessions/store.ts'
import { addUsage } from '../usage/ledger.ts'
import { isOverBudget } from '../usage/totals.ts'

/** A control chat is the human's own, and no part of its group's usage. */
export function payingGroupId({ chatId, groupId }: Session): string | null {
  return chatId ? null : groupId
}

/** A call is counted before it is made, so that one lost in a crash shows as unmetered and not as free. */
export function meterCall(team: Team, session: Session, ref: ModelRef, dispatchId: string | null): CallObserver['end'] {
  const groupId = payingGroupId(session)
  const key = { groupId: groupId ?? '', agentId: session.agentId ?? '', model: `${ref.provider}/${ref.model}` }
  team.db.transactUnsynced(() => addUsage(team, key, { calls: 1 }, chargeDispatch(team, dispatchId, { calls: 1 })))
  team.callsInFlight.add(key)
  return (usage) => {
    team.callsInFlight.delete(key)
    team.db.transactUnsynced(() => {
      if (usage === null || usage === 'declined')
        return addUsage(team, key, { declined: usage ? 1 : 0 }, chargeDispatch(team, dispatchId, {}))
      const group = groups.find(team, groupId)
      const wasOver = group && isOverBudget(team, group)
      const run = chargeDispatch(team, dispatchId, { tokens: usage.input + usage.output })
      addUsage(team, key, { metered: 1, ...usage }, run)
      if (!group || wasOver || !isOverBudget(team, group)) return
      const warning = say('The group is over its token budget.', '此群已超出 Token 预算。')
      notify(team, group.id, 'budget', group.settings.stopAtBudget ? HOLD_TEXT.budget : warning)
    })
  }
}
