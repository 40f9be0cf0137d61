import type { SessionEvent } from '../../host/port.ts'
import { notify } from '../base/notifications.ts'
import { promptNeeds } from '../dispatch/holds.ts'
import { sessionRefusal } from '../dispatch/seats.ts'
import { finishSnapshots } from '../dispatch/snapshots.ts'
import { dispatches, moveDispatch } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { Turn } from '../dispatch/turn.ts'
import { showHostCall } from '../sessions/bounds.ts'
import { chats } from '../sessions/chats.ts'
import { noteLastTurn } from '../sessions/failures.ts'
import { onPermissionSet, override } from '../sessions/overrides.ts'
import { sessions } from '../sessions/store.ts'
import { describePrompt } from './prompt-words.ts'
import { showRetry } from './provider.ts'

/** Follows what happens in a session. Most events only matter while one of Cohort's turns runs there. */
export function onSessionEvent(team: Team, sessionId: string, event: SessionEvent): void {
  const turn = team.turns.get(sessionId)
  switch (event.type) {
    case 'turn-started':
      return onTurnStarted(team, sessionId)
    case 'claimed':
      return onClaimed(team, sessionId, event.deliveryId)
    case 'discarded':
      return team.runs.get(event.deliveryId)?.ended.resolve()
    case 'compacted':
      return void team.briefed.delete(sessionId)
    case 'request-failed':
      return turn && showRetry(team, turn, event.fault)
    case 'model-picked':
      return override(team, sessions.get(team, sessionId), { model: event.model })
    case 'permission-set':
      return onPermissionSet(team, sessionId, event.permission)
    case 'called-host':
      return showHostCall(team, sessions.get(team, sessionId))
    case 'prompt-opened':
      team.prompts.set(event.prompt.id, event.prompt)
      return onPromptsChanged(team, sessionId, event.prompt.id)
    case 'prompt-closed':
      team.prompts.delete(event.promptId)
      return onPromptsChanged(team, sessionId, null)
    case 'turn-ended':
      turn?.record.apply(event)
      if (turn) closeTurn(team, sessionId, turn)
      return noteLastTurn(
        team,
        sessionId,
        event.end.kind === 'error' && (turn?.forcedOutcome?.state ?? 'failed') === 'failed',
        turn?.record.fault,
      )
    default:
      if (turn) onProgress(team, turn, event)
  }
}

function onTurnStarted(team: Team, sessionId: string): void {
  const session = sessions.find(team, sessionId)
  if (session) {
    const turn = new Turn({
      id: team.newId('turn'),
      chatId: session.chatId,
      agentId: session.agentId,
      groupId: session.chatId ? null : session.groupId,
    })
    team.turns.set(sessionId, turn.enter(sessionId))
  }
  // Storing an event here would hold up the model request.
  team.announceActivity()
}

function onClaimed(team: Team, sessionId: string, deliveryId: string): void {
  const expected = team.runs.get(deliveryId)
  const current = team.turns.get(sessionId)
  if (expected) {
    team.turns.set(sessionId, expected)
    current?.settled.resolve()
  }
  const turn = expected ?? (current?.joined.has(deliveryId) ? current : undefined)
  if (!turn?.dispatchId) return
  team.db.transact(() => {
    const { sourceMessageId } = moveDispatch(team, deliveryId, 'running')
    const seenMessageId = Math.max(
      turn.briefing?.seenMessageId ?? 0,
      sourceMessageId ?? 0,
      sessions.get(team, sessionId).seenMessageId,
    )
    sessions.update(team, sessionId, { seenMessageId })
  })
  team.live.show(turn)
}

function onProgress(
  team: Team,
  turn: Turn,
  event: Extract<SessionEvent, { type: 'reply' | 'tool-started' | 'tool-ended' }>,
): void {
  turn.record.apply(event)
  turn.timeLimit.renew()
  team.live.show(turn, event.type === 'tool-started' ? { phase: 'tools' } : {})
}

function closeTurn(team: Team, sessionId: string, turn: Turn): void {
  team.turns.delete(sessionId)
  turn.close()
  const release = (): void => {
    if (team.runs.has(turn.id)) return
    team.scheduler.release(turn.id)
    turn.settled.resolve()
  }
  const session = sessions.get(team, sessionId)
  const { chatId } = session
  // A run stops its own jobs. In a private chat a job, such as a server, is the human's to keep until they press Stop,
  // or until the session can take no further turn.
  const endsJobs =
    !team.runs.has(turn.id) &&
    (chatId === null || turn.record.end?.kind === 'aborted' || sessionRefusal(team, session) !== null)
  // A dispatch's runner finishes its snapshots, and keeps what they show.
  const finish = (): Promise<unknown> | undefined => (turn.dispatchId === null ? finishSnapshots(turn) : undefined)
  const tidying = endsJobs ? team.host.stopJobs(sessionId).finally(finish) : finish()
  if (tidying) team.background(tidying.finally(release))
  else release()
  if (chatId) chats.update(team, chatId, { unread: true, updatedAt: team.clock.now() })
}

/** While a run waits for the human, its clock stops and its slot is free. A child's wait is its caller's too. */
function onPromptsChanged(team: Team, sessionId: string, openedId: string | null): void {
  const family = [sessionId, sessions.find(team, sessionId)?.parentId ?? []].flat()
  const waiting = team.prompts.values().some((prompt) => family.includes(prompt.sessionId))
  for (const turn of family.flatMap((id) => team.turns.get(id) ?? [])) {
    turn.timeLimit.setWaiting('human', waiting)
    if (waiting && turn.dispatchId && dispatches.find(team, turn.dispatchId)) team.scheduler.lendSlot(turn.id)
  }
  team.db.transact(() => {
    team.db.changed('activity')
    const need = promptNeeds(team).find(({ id }) => id === openedId)
    if (need?.prompt) notify(team, need.groupId, need.prompt.kind, describePrompt(team, need, need.prompt), need.workId)
  })
}
