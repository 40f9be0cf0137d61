import type { ModelRef } from '../../contract/fields.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { ProviderFault } from '../../host/port.ts'
import { agentOf } from '../agents/store.ts'
import { notify } from '../base/notifications.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { postNotice } from '../groups/messages.ts'

const fallbacks = new WeakMap<Turn, ModelRef>()

/** The model that the session's present turn has fallen back on, if it has. */
export function fallbackOf(team: Team, sessionId: string): ModelRef | undefined {
  const turn = team.turns.get(sessionId)
  return turn && fallbacks.get(turn)
}

/** Moves the rest of the turn to the agent's fallback model, if it has one that is still untried. */
export function onProviderDown(team: Team, sessionId: string, fault: ProviderFault): boolean {
  const turn = team.turns.get(sessionId)
  if (!turn?.agentId) return false
  const { name, fallbackModel } = agentOf(team, turn.agentId)
  const next = fallbacks.has(turn) || !fault.canSwitch ? null : fallbackModel
  // Any other fault that ends the turn speaks for itself.
  if (!next && !fault.unpaid) return false
  if (next) fallbacks.set(turn, next)
  const cause = causeOf(name, fault)
  const notice = next
    ? say(`${cause.en} The turn goes on with ${next.model}.`, `${cause.zh}这一轮改用 ${next.model} 继续。`)
    : cause
  team.db.transact(() =>
    turn.groupId ? postNotice(team, turn.groupId, notice) : notify(team, null, 'failure', notice),
  )
  return next !== null
}

function causeOf(name: string, { provider, message, unpaid }: ProviderFault): Phrase {
  return unpaid
    ? say(
        `The account at ${provider} is out of credit (${message}). Top it up, or give ${name} a model of another provider.`,
        `${provider} 的账户余额不足（${message}）。请充值，或为 ${name} 换用其他服务商的模型。`,
      )
    : say(`The model of ${name} is unavailable (${message}).`, `${name} 的模型不可用（${message}）。`)
}
