// What the human is told of a run that waits for its provider: while it waits, and once it has gone on.
import { isDeepStrictEqual } from 'node:util'
import { describeFault, explainFault, needsHuman, type Fault } from '../../contract/faults.ts'
import { say } from '../../contract/phrase.ts'
import { durationPhrase } from '../../text/duration.ts'
import { agentOf } from '../agents/store.ts'
import { notify } from '../base/notifications.ts'
import { dispatchOf, runOf } from '../dispatch/outages.ts'
import type { Setback } from '../dispatch/setbacks.ts'
import { dispatches, openDispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { postNotice } from '../groups/messages.ts'
import { modelsOf } from './fallback.ts'

/** A shorter wait is no longer than DSH's own retries, and not worth a line. */
const WAIT_TOLD_FROM_MS = 15_000

const waitingSince = new WeakMap<Turn, number>()

/** Brings what the page says of every wait up to date, the probe's own included. */
export function reviseWaits(team: Team, probe: Turn): void {
  const turns = [...team.outages.waitingTurns(), ...(dispatchOf(team, probe)?.fault ? [probe] : [])]
  for (const turn of turns) noteWait(team, turn)
}

/** Stored, so that start-up knows what the run was doing. Of a fault that only the human can mend, each group tells once. */
export function noteWait(team: Team, turn: Turn): void {
  const { outages } = team
  const { id, groupId, fault: noted } = dispatches.get(team, runOf(turn).dispatchId)
  const [awaited, ...others] = outages.setbacksOf(turn, modelsOf(team, turn))
  if (!awaited) return
  if (!waitingSince.has(turn)) waitingSince.set(turn, team.clock.now())
  const isAwaited = ({ fault }: { fault: Fault | null }): boolean =>
    fault?.provider === awaited.fault.provider && fault.kind === awaited.fault.kind
  const isNews = (setback: Setback): boolean =>
    setback === awaited
      ? !openDispatches(team, groupId).some(isAwaited)
      : !isAwaited(setback) && outages.setbacks.isNews(setback.id, setback.fault, groupId)
  team.db.transact(() => {
    for (const setback of [awaited, ...others])
      if (needsHuman(setback.fault) && isNews(setback)) askToMend(team, groupId, setback.fault)
    if (!isDeepStrictEqual(noted, awaited.fault)) dispatches.update(team, id, { fault: awaited.fault })
  })
}

/** The turn has had an answer. A line in its thread tells in the morning where the hours went. */
export function endWait(team: Team, turn: Turn): void {
  const [dispatch, since] = [dispatchOf(team, turn), waitingSince.get(turn)]
  waitingSince.delete(turn)
  if (!dispatch?.fault) return
  const waitedMs = since === undefined ? 0 : team.clock.now() - since
  const [{ en, zh }, time] = [describeFault(dispatch.fault), durationPhrase(waitedMs)]
  const { name } = agentOf(team, dispatch.agentId)
  const text = say(
    `${name} waited ${time.en} for a model, and has gone on. The last fault: ${en}`,
    `${name} 等待模型 ${time.zh}，现已继续。最后一次故障：${zh}`,
  )
  team.db.transact(() => {
    dispatches.update(team, dispatch.id, { fault: null })
    if (waitedMs >= WAIT_TOLD_FROM_MS) postNotice(team, dispatch, text)
  })
}

/** It names no work, since it holds up each that needs the provider. */
function askToMend(team: Team, groupId: string, fault: Fault): void {
  const { en, zh } = explainFault(fault)
  const text = say(`${en} Until then, the works that need it stand still.`, `${zh}在此之前，需要它的事项都无法继续。`)
  notify(team, groupId, 'attention', text)
}
