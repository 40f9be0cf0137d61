// Which of its agent's models a turn uses, once one of them has failed.
import { describeFault, explainFault, needsHuman, type Fault } from '../../contract/faults.ts'
import type { ModelRef } from '../../contract/fields.ts'
import { say } from '../../contract/phrase.ts'
import { agentOf } from '../agents/store.ts'
import { notify } from '../base/notifications.ts'
import { dispatchOf } from '../dispatch/outages.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { postNotice } from '../groups/messages.ts'
import { modelOf, overridesOf } from '../sessions/overrides.ts'
import { sessions } from '../sessions/store.ts'

interface Detour {
  model: ModelRef
  /** The first is the session's own model. */
  failed: Map<string, { model: ModelRef; fault: Fault }>
}

const detours = new WeakMap<Turn, Detour>()
const bound = new WeakSet<Turn>()

/** The model of the session's next request. */
export function modelNow(team: Team, sessionId: string): ModelRef {
  const turn = team.turns.get(sessionId)
  return (turn && detours.get(turn)?.model) ?? modelOf(team, sessions.get(team, sessionId))
}

/** A model that the human has given the agent since the turn began, or else its fallback, unless it has failed too. */
export function untriedModel(team: Team, turn: Turn): ModelRef | undefined {
  if (turn.agentId === null || turn.sessionId === null || bound.has(turn)) return undefined
  const { model, fallbackModel } = agentOf(team, turn.agentId)
  const own = overridesOf(team, sessions.get(team, turn.sessionId)).model ?? model
  const tried = new Set([keyOf(modelNow(team, turn.sessionId)), ...(detours.get(turn)?.failed.keys() ?? [])])
  return [own ?? [], fallbackModel ?? []].flat().find((each) => !tried.has(keyOf(each)))
}

/** For a host that can't send a step's request to another model. */
export function keepModel(turn: Turn): void {
  bound.add(turn)
  detours.delete(turn)
}

/** Moves the rest of the turn to a model that it hasn't tried. False if there is none. */
export function fallBack(team: Team, turn: Turn, fault: Fault): boolean {
  const model = modelNow(team, turn.sessionId ?? '')
  const next = untriedModel(team, turn)
  const failed: Detour['failed'] = detours.get(turn)?.failed ?? new Map()
  detours.set(turn, { model: next ?? model, failed: failed.set(keyOf(model), { model, fault }) })
  if (!next) return false
  const { name } = agentOf(team, turn.agentId ?? '')
  const { en, zh } = (needsHuman(fault) ? explainFault : describeFault)(fault)
  const text = say(
    `${en} The turn of ${name} goes on with ${next.model}.`,
    `${zh}${name} 的这一轮改用 ${next.model} 继续。`,
  )
  const { groupId } = turn
  const workId = dispatchOf(team, turn)?.workId ?? null
  team.db.transact(() => {
    if (groupId) postNotice(team, { groupId, workId }, text)
    if (!groupId || needsHuman(fault)) notify(team, groupId, needsHuman(fault) ? 'attention' : 'failure', text, workId)
  })
  return true
}

/** With every model down, a turn waits for the first one that may come back by itself. Gives that one's fault. */
export function chooseModelToAwait(turn: Turn): Fault | undefined {
  const detour = detours.get(turn)
  const all = [...(detour?.failed.values() ?? [])]
  const chosen = all.find(({ fault }) => !needsHuman(fault)) ?? all[0]
  if (detour && chosen) detour.model = chosen.model
  return chosen?.fault
}

function keyOf({ provider, model }: ModelRef): string {
  return `${provider}/${model}`
}
