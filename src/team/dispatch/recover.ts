import { isStorageFull, phraseOf } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import { alone } from '../base/alone.ts'
import { notify } from '../base/notifications.ts'
import { changedRuns } from './changed-runs.ts'
import { INTERRUPTED, outcomeOf } from './drive.ts'
import { HOLD_TEXT, holdOf } from './holds.ts'
import { TurnRecord } from './record.ts'
import { isUnattended } from './retry.ts'
import { forgetMendableOutages } from './setbacks.ts'
import { commitEnd, requeue, settleDispatch, type Findings } from './settle.ts'
import { changesOf } from './snapshots.ts'
import {
  callsModel,
  discussions,
  dispatches,
  interruptedDiscussions,
  openDispatches,
  type DispatchRow,
} from './store.ts'
import type { Team } from './team.ts'

/** Settles what the last process left open, from the session logs. It calls no model and runs no command. */
export async function recoverDispatches(team: Team): Promise<void> {
  forgetMendableOutages(team)
  const open = openDispatches(team)
  for (const dispatch of open) {
    if (dispatch.state === 'queued') continue
    const findings = await examine(team, dispatch).catch((error: unknown): Findings => {
      if (isStorageFull(error)) throw error
      team.report(error)
      return { outcome: INTERRUPTED }
    })
    commitEnd(team, dispatch.id, () => {
      if (findings) settleDispatch(team, dispatch.id, findings)
      else requeue(team, dispatch.id)
    })
  }
  // Those that are left were no dispatches, such as a chat's turn.
  for (const { id } of changedRuns.where(team, "state = 'running'")) await changesOf(team, id).catch(team.report)
}

/** Nothing that was queued before the start-up runs until the human resumes it, unless its group is unattended. */
export function holdQueue(team: Team): void {
  team.db.transact(() => {
    for (const dispatch of openDispatches(team)) {
      dispatches.update(team, dispatch.id, { free: false })
      if (isUnattended(team, dispatch.groupId)) continue
      // What waits for its allowance or a pause to be lifted is released by Resume anyway.
      const hold = alone(team, () => holdOf(team, { ...dispatch, free: false }))
      if (hold === 'allowance' || hold === 'paused') continue
      if (interruptedDiscussions(team, dispatch.groupId).length === 0)
        notify(team, dispatch.groupId, 'interruption', HOLD_TEXT.interrupted)
      discussions.update(team, dispatch.discussionId, { interrupted: true })
    }
  })
}

/** Null if no model ever saw the dispatch. */
async function examine(team: Team, dispatch: DispatchRow): Promise<Findings | null> {
  const { id, state, sessionId, forcedOutcome } = dispatch
  const record = new TurnRecord()
  if (!callsModel(dispatch)) return { outcome: INTERRUPTED }
  try {
    const events = sessionId ? await team.host.readTurn(sessionId, id) : null
    if (events === null && (state === 'delivered' || dispatch.joinedId !== null))
      return forcedOutcome ? { outcome: forcedOutcome } : null
    for (const event of events ?? []) record.apply(event)
  } catch (error) {
    const cause = phraseOf(error)
    const reason = say(
      `DSH stopped, and the session's log can't be read: ${cause.en}`,
      `DSH 已停止，且会话日志无法读取：${cause.zh}`,
    )
    return { outcome: { state: 'interrupted', reason }, changes: await changesOf(team, id) }
  }
  const outcome = record.end ? outcomeOf({ forcedOutcome, concluded: dispatch.handIn !== null, record }) : INTERRUPTED
  // A message sent into another dispatch's turn shares that turn's end; the reply is the other's.
  if (dispatch.joinedId !== null) return { outcome: { ...outcome, quiet: true } }
  return { outcome, record, changes: await changesOf(team, id, record) }
}
