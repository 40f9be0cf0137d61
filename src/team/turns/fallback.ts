// Which of its agent's models a turn uses, once one of them has failed.
import { describeFault, explainFault, needsHuman, type Fault } from '../../contract/faults.ts'
import type { ModelRef } from '../../contract/fields.ts'
import { say } from '../../contract/phrase.ts'
import { agentOf } from '../agents/store.ts'
import { notify } from '../base/notifications.ts'
import { dispatchOf } from '../dispatch/outages.ts'
import { keyOf } from '../dispatch/setbacks.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { postNotice } from '../groups/messages.ts'
import { modelOf, overridesOf } from '../sessions/overrides.ts'
import { sessions } from '../sessions/store.ts'

interface Detour {
  model: ModelRef
  /** The keys of all that the turn has been on. */
  used: Set<string>
}

const detours = new WeakMap<Turn, Detour>()
const bound = new WeakSet<Turn>()

/** The model of the session's next request. */
export function modelNow(team: Team, sessionId: string): ModelRef {
  const turn = team.turns.get(sessionId)
  return (turn && detours.get(turn)?.model) ?? modelOf(team, sessions.get(team, sessionId))
}

/** The model that it is on, then its agent's, which the human may have changed since it began, then the fallback. */
export function modelsOf(team: Team, turn: Turn): ModelRef[] {
  const session = sessions.get(team, turn.sessionId)
  const current = modelNow(team, session.id)
  if (turn.agentId === null || bound.has(turn)) return [current]
  const { model, fallbackModel } = agentOf(team, turn.agentId)
  const all = [current, overridesOf(team, session).model ?? model ?? session.profile.model, fallbackModel ?? []].flat()
  return all.filter((each, index) => all.findIndex((other) => keyOf(other) === keyOf(each)) === index)
}

/** For a host that can't send a step's request to another model. */
export function keepModel(turn: Turn): void {
  bound.add(turn)
  detours.delete(turn)
}

/** Moves a turn that doesn't wait to a model that it hasn't tried. False if there is none. */
export function fallBack(team: Team, turn: Turn, fault: Fault): boolean {
  const [, ...others] = modelsOf(team, turn)
  const next = others.find((model) => !detours.get(turn)?.used.has(keyOf(model)))
  if (next) switchModel(team, turn, next, fault)
  return next !== undefined
}

/** Moves the rest of the turn away from a model that has `fault`. That is said only the first time that it goes to `next`. */
export function switchModel(team: Team, turn: Turn, next: ModelRef, fault: Fault | undefined): void {
  const from = keyOf(modelNow(team, turn.sessionId ?? ''))
  const used = detours.get(turn)?.used ?? new Set([from])
  const isKnown = used.has(keyOf(next))
  detours.set(turn, { model: next, used: used.add(keyOf(next)) })
  if (isKnown || !fault) return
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
    if (needsHuman(fault) ? team.outages.setbacks.isNews(from, fault, groupId) : !groupId)
      notify(team, groupId, needsHuman(fault) ? 'attention' : 'failure', text, workId)
  })
}
