// What a turn does about its provider's faults: it says so, falls back, waits or fails.
import { canPass, describeFault, explainFault, needsHuman, type Fault } from '../../contract/faults.ts'
import { say } from '../../contract/phrase.ts'
import type { CallObserver, ProviderFault } from '../../host/port.ts'
import { notify } from '../base/notifications.ts'
import { awaitedCalls } from '../dispatch/awaited-call.ts'
import { endTurn } from '../dispatch/cancel.ts'
import { offTheClock } from '../dispatch/drive.ts'
import { ridesOutFaults, runOf } from '../dispatch/outages.ts'
import { dispatches, openDispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { TimeLimit } from '../dispatch/time-limit.ts'
import type { Turn } from '../dispatch/turn.ts'
import { isApproved, retryCard } from '../prompts/consent.ts'
import { sessions } from '../sessions/store.ts'
import { chooseModelToAwait, fallBack, keepModel, modelNow, untriedModel } from './fallback.ts'

const SILENCE_SHOWN_AFTER_S = 30

/** A delegate's session ends with its turn, so Retry is offered before that. */
const failedDelegates = new WeakMap<Turn, Fault>()

/** A provider that others wait for needn't fail this turn too before it tries its fallback. */
export function avoidOutage(team: Team, sessionId: string, turn: Turn): void {
  const fault = team.outages.faultAt(modelNow(team, sessionId).provider)
  if (fault && ridesOutFaults(team, turn) && untriedModel(team, turn)) fallBack(team, turn, fault)
}

/** Holds a request while its provider is known to fail. Meanwhile the run's slot is free and its clock stands still. */
export async function awaitProvider(team: Team, sessionId: string, turn: Turn, signal: AbortSignal): Promise<void> {
  const { outages, scheduler } = team
  const regainSlot = async (): Promise<void> => {
    if (scheduler.lacksSlot(turn.id)) await offTheClock(turn, scheduler.regainSlot(turn.id, signal))
  }
  await regainSlot()
  if (!ridesOutFaults(team, turn)) return offerRetry(team, sessionId, turn, signal)
  const { provider } = modelNow(team, sessionId)
  const wanted = { provider, hasWayRound: (): boolean => untriedModel(team, turn) !== undefined }
  while (!outages.admit(turn, wanted)) {
    team.live.show(turn, { trouble: null, text: '' })
    noteWait(team, turn, outages.setbackOf(turn, provider)?.fault)
    scheduler.lendSlot(runOf(turn).id)
    await offTheClock(turn, outages.wait(turn, wanted, signal))
    await regainSlot()
  }
}

/** Follows one request for a reply, and shows a long silence. */
export function watchRequest(team: Team, turn: Turn, provider: string): CallObserver {
  const giveUp = awaitedCalls.get(turn)?.giveUp ?? (ridesOutFaults(team, turn) ? new AbortController() : null)
  awaitedCalls.set(turn, { provider, giveUp })
  const onAnswered = team.outages.noteRequest(turn, provider)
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
    },
  }
}

export function showRetry(team: Team, turn: Turn, fault: Fault): void {
  const { en, zh } = describeFault(fault)
  team.live.showTrouble(turn, say(`${en} Trying again.`, `${zh}正在重试。`))
}

/** True has the request made again: to another model, or after a wait. */
export function onProviderDown(team: Team, sessionId: string, failure: ProviderFault, canSwitch: boolean): boolean {
  const turn = team.turns.get(sessionId)
  if (!turn) return false
  const { retryAfterMs, ...fault } = failure
  awaitedCalls.delete(turn)
  turn.timeLimit.renew()
  if (!canSwitch) keepModel(turn)
  if (canPass(fault) && fallBack(team, turn, fault)) return true
  if (canPass(fault) && ridesOutFaults(team, turn)) {
    const awaited = chooseModelToAwait(turn) ?? fault
    team.outages.noteFailure(turn, fault, retryAfterMs)
    if (awaited.provider !== fault.provider && !team.outages.faultAt(awaited.provider))
      team.outages.noteFailure(turn, awaited, 0)
    return true
  }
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

/** Stored, so that start-up knows what the run was doing. Of a fault that only the human can mend, each group tells once. */
function noteWait(team: Team, turn: Turn, fault: Fault | undefined): void {
  const { id, groupId, workId } = dispatches.get(team, runOf(turn).dispatchId)
  if (!fault) return
  const isTold = ({ fault: other }: { fault: Fault | null }): boolean =>
    other?.provider === fault.provider && other.kind === fault.kind
  team.db.transact(() => {
    if (needsHuman(fault) && !openDispatches(team, groupId).some(isTold))
      notify(team, groupId, 'attention', explainFault(fault), workId)
    dispatches.update(team, id, { fault })
  })
}
