import { say, type Phrase } from '../../contract/phrase.ts'
import type { Call, Team } from '../team.ts'
import { settleDispatch } from './settle.ts'
import { dispatches, type DispatchRow, type Outcome } from './store.ts'
import type { Turn } from './turn.ts'

/** Ends a turn early. The first verdict stands, and from here on the turn can call neither a model nor a tool. */
export function endTurn(team: Team, turn: Turn, verdict: Outcome): void {
  turn.verdict ??= verdict
  if (turn.abort.signal.aborted) return
  turn.abort.abort(new Error(verdict.reason?.en))
  const { sessionId } = turn
  // Deferred, because this may be called from one of that session's own events.
  if (sessionId)
    team.background(Promise.resolve().then(() => (turn.over.signal.aborted ? undefined : team.host.cancel(sessionId))))
}

/** Cancels dispatches as part of an action, whose answer then waits until their runs have really ended. */
export function cancelDispatches(call: Call, open: DispatchRow[], reason: Phrase, manner?: 'quietly'): void {
  const { team } = call
  const verdict: Outcome = { state: 'cancelled', reason, quiet: manner === 'quietly' }
  for (const { id } of open) {
    // Settling one dispatch can withdraw another.
    const dispatch = dispatches.find(team, id)
    if (!dispatch || dispatch.endedAt !== null) continue
    if (dispatch.state === 'queued') {
      settleDispatch(team, id, { outcome: verdict })
      continue
    }
    dispatches.update(team, id, { verdict })
    const turn = team.runs.get(id)
    if (!turn) continue
    team.db.afterCommit(() => endTurn(team, turn, verdict))
    call.after(() => turn.settled.promise)
  }
}

export async function stopTurns(
  team: Team,
  matches: (turn: Turn) => boolean,
  verdict: Outcome = { state: 'cancelled', reason: say('The human stopped it.', '已由真人停止。') },
): Promise<void> {
  const turns = [...new Set([...team.runs.values(), ...team.turns.values()])].filter(matches)
  for (const turn of turns) endTurn(team, turn, verdict)
  await Promise.all(turns.map((turn) => turn.settled.promise))
}
