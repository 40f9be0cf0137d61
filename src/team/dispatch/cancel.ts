import { say, type Phrase } from '../../contract/phrase.ts'
import { settleDispatch } from './settle.ts'
import { dispatches, type DispatchRow, type Outcome } from './store.ts'
import type { Call, Team } from './team.ts'
import type { Turn } from './turn.ts'

/** Ends a turn early. The first outcome stands, and from here on the turn can call neither a model nor a tool. */
export function endTurn(team: Team, turn: Turn, forcedOutcome: Outcome): void {
  if (!turn.force(forcedOutcome)) return
  const { sessionId } = turn
  // Deferred, because this may be called from one of that session's own events.
  if (sessionId)
    team.background(Promise.resolve().then(() => (turn.over.aborted ? undefined : team.host.cancel(sessionId))))
}

/**
 * Cancels dispatches as part of an action, whose answer then waits until their runs have really ended. `meanwhile` runs
 * once all are marked and before any is settled.
 */
export function cancelDispatches(
  call: Call,
  wanted: DispatchRow[],
  reason: Phrase,
  { quiet, meanwhile }: { quiet?: boolean; meanwhile?(): void } = {},
): void {
  const { team } = call
  const forcedOutcome: Outcome = { state: 'cancelled', reason, quiet }
  const open = wanted.filter(({ endedAt }) => endedAt === null)
  for (const { id } of open) dispatches.update(team, id, { forcedOutcome })
  meanwhile?.()
  for (const { id, state } of open) {
    const turn = team.runs.get(id)
    if (state === 'queued') settleDispatch(team, id, { outcome: forcedOutcome })
    else if (turn) {
      team.db.afterCommit(() => endTurn(team, turn, forcedOutcome))
      call.after(() => turn.settled.promise)
    }
  }
}

/** Resolves to the dispatch once its end is stored. */
export async function untilEnded(team: Team, dispatchId: string): Promise<DispatchRow> {
  for (;;) {
    const dispatch = dispatches.get(team, dispatchId)
    if (dispatch.endedAt !== null) return dispatch
    team.closing.throwIfAborted()
    const { promise, resolve } = Promise.withResolvers<unknown>()
    const unsubscribe = team.db.onCommit(resolve)
    team.closing.addEventListener('abort', resolve)
    await promise
    unsubscribe()
    team.closing.removeEventListener('abort', resolve)
  }
}

export async function stopTurns(
  team: Team,
  matches: (turn: Turn) => boolean,
  forcedOutcome: Outcome = { state: 'cancelled', reason: say('The human stopped it.', '已由真人停止。') },
): Promise<void> {
  await Promise.all(endTurns(team, matches, forcedOutcome).map((turn) => turn.settled.promise))
}

export function endTurns(team: Team, matches: (turn: Turn) => boolean, forcedOutcome: Outcome): Turn[] {
  const turns = [...new Set([...team.runs.values(), ...team.turns.values()])].filter(matches)
  for (const turn of turns) endTurn(team, turn, forcedOutcome)
  return turns
}
