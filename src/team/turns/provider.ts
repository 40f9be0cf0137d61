// What a turn does about its provider's faults: it says so, falls back, waits or fails.
import { canPass, describeFault, explainFault, needsHuman, type Fault } from '../../contract/faults.ts'
import type { ModelRef } from '../../contract/fields.ts'
import { say } from '../../contract/phrase.ts'
import type { CallObserver, ProviderFault } from '../../host/port.ts'
import { notify } from '../base/notifications.ts'
import { awaitedCalls } from '../dispatch/awaited-call.ts'
import { endTurn } from '../dispatch/cancel.ts'
import { offTheClock } from '../dispatch/drive.ts'
import { ridesOutFaults, runOf } from '../dispatch/outages.ts'
import { keyOf } from '../dispatch/setbacks.ts'
import type { Team } from '../dispatch/team.ts'
import { TimeLimit } from '../dispatch/time-limit.ts'
import type { Turn } from '../dispatch/turn.ts'
import { isApproved, retryCard } from '../prompts/consent.ts'
import { sessions } from '../sessions/store.ts'
import { fallBack, keepModel, modelNow, modelsOf, switchModel } from './fallback.ts'
import { endWait, noteWait, reviseWaits } from './waits.ts'

const SILENCE_SHOWN_AFTER_S = 30

/** A delegate's session ends with its turn, so Retry is offered before that. */
const failedDelegates = new WeakMap<Turn, Fault>()

/**
 * Holds a request while all of its turn's models are known to fail. Meanwhile the run's slot is free and its clock stands
 * still. False if it is to go to another model than it was planned for.
 */
export async function awaitProvider(team: Team, sessionId: string, turn: Turn, signal: AbortSignal): Promise<boolean> {
  const { outages, scheduler } = team
  const regainSlot = async (): Promise<void> => {
    if (scheduler.lacksSlot(turn.id)) await offTheClock(turn, scheduler.regainSlot(turn.id, signal))
  }
  const planned = modelNow(team, sessionId)
  await regainSlot()
  if (!ridesOutFaults(team, turn)) return offerRetry(team, sessionId, turn, signal).then(() => true)
  const models = (): ModelRef[] => modelsOf(team, turn)
  let admitted: ModelRef | undefined
  while (!(admitted = outages.admit(turn, models()))) {
    team.live.show(turn, { trouble: null, text: '' })
    noteWait(team, turn)
    scheduler.lendSlot(runOf(turn).id)
    await offTheClock(turn, outages.wait(turn, models, signal))
    await regainSlot()
  }
  const current = modelNow(team, sessionId)
  if (keyOf(admitted) !== keyOf(current)) switchModel(team, turn, admitted, outages.setbacks.of(turn, current)?.fault)
  return keyOf(admitted) === keyOf(planned)
}

/** Follows one request for a reply, and shows a long silence. */
export function watchRequest(team: Team, turn: Turn, model: ModelRef): CallObserver {
  const { provider } = model
  const giveUp = awaitedCalls.get(turn)?.giveUp ?? (ridesOutFaults(team, turn) ? new AbortController() : null)
  awaitedCalls.set(turn, { model, giveUp })
  const onAnswered = team.outages.noteRequest(turn, model)
  const silence = new TimeLimit()
  const trouble = say(
    `${provider} has sent nothing for over ${SILENCE_SHOWN_AFTER_S} seconds.`,
    `${provider} 已超过 ${SILENCE_SHOWN_AFTER_S} 秒没有响应。`,
  )
  silence.start(team.clock, SILENCE_SHOWN_AFTER_S * 1000, () => team.live.showTrouble(turn, trouble))
  return {
    giveUp: giveUp?.signal,
    delta() {
      silence.renew()
      team.live.showTrouble(turn, null)
    },
    end(_usage, isAnswered) {
      silence.stop()
      if (!isAnswered) return
      awaitedCalls.delete(turn)
      onAnswered()
      endWait(team, turn)
    },
  }
}

export function showRetry(team: Team, turn: Turn, fault: Fault): void {
  const { en, zh } = describeFault(fault)
  team.live.showTrouble(turn, say(`${en} Trying again.`, `${zh}正在重试。`))
  const call = awaitedCalls.get(turn)
  if (!call || !canPass(fault)) return
  team.outages.setbacks.noteFault(call.model, fault)
  reviseWaits(team, turn)
}

/** True has the request made again: to another model, or after a wait. */
export function onProviderDown(team: Team, sessionId: string, failure: ProviderFault, canSwitch: boolean): boolean {
  const turn = team.turns.get(sessionId)
  if (!turn) return false
  const { retryAfterMs, ...fault } = failure
  const model = awaitedCalls.get(turn)?.model ?? modelNow(team, sessionId)
  awaitedCalls.delete(turn)
  turn.timeLimit.renew()
  if (!canSwitch) keepModel(turn)
  if (canPass(fault) && ridesOutFaults(team, turn)) {
    // The gate decides where the repeated request goes, and when.
    team.outages.noteFailure(turn, model, fault, retryAfterMs)
    reviseWaits(team, turn)
    return true
  }
  if (canPass(fault) && fallBack(team, turn, fault)) return true
  if (canPass(fault) && sessions.get(team, sessionId).kind === 'delegate') {
    failedDelegates.set(turn, fault)
    return true
  }
  turn.record.fault = fault
  // A dispatch's failure is announced with its end.
  if (needsHuman(fault) && runOf(turn).dispatchId === null) notify(team, turn.groupId, 'attention', explainFault(fault))
  return false
}

async function offerRetry(team: Team, sessionId: string, turn: Turn, signal: AbortSignal): Promise<void> {
  const fault = failedDelegates.get(turn)
  if (!fault) return
  failedDelegates.delete(turn)
  const reason = explainFault(fault)
  const asking = team.host.ask(sessions.get(team, sessionId).parentId ?? '', retryCard(reason), signal)
  if (!isApproved(await offTheClock(turn, asking))) endTurn(team, turn, { state: 'failed', reason, fault })
}
