// Every model call of a session of Cohort's passes here, whoever started the turn.
import { refused } from '../../contract/errors.ts'
import type { RequestPlan, Step } from '../../host/port.ts'
import { recalledMemories } from '../../model/prompts/memories.ts'
import { standingContext } from '../../model/prompts/standing.ts'
import { headline } from '../../text/clip.ts'
import { agentOf } from '../agents/store.ts'
import { chats } from '../chats/store.ts'
import { endTurn } from '../dispatch/cancel.ts'
import { runIn } from '../dispatch/drive.ts'
import { isWriter } from '../dispatch/claims.ts'
import type { Turn } from '../dispatch/turn.ts'
import { realFolder } from '../files/folders.ts'
import { HOLD_TEXT } from '../groups/needs.ts'
import { groups } from '../groups/store.ts'
import { memoryFolder, recall } from '../knowledge/memory.ts'
import type { Team } from '../team.ts'
import { payingGroupId } from '../usage/meter.ts'
import { takeUndoNews } from '../undo/store.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { applyPermission, modelOf } from './overrides.ts'
import { sessionRefusal } from './seats.ts'
import { sessions, type Session } from './store.ts'

/** Whatever has changed since the session was last told is appended as a message; the system text never changes. */
export function beforeStep(team: Team, sessionId: string, step: Step): string[] | 'end' {
  const turn = team.turns.get(sessionId)
  if (!turn) return []
  // DSH would go on after a concluding tool if one of its own reminders is waiting.
  if (turn.concluded && !step.hasInput) return 'end'
  turn.concluded = false
  const session = sessions.get(team, sessionId)
  if (session.agentId === null || session.kind === 'helper') return []
  const known = team.briefed.get(sessionId)
  if (known && !step.first) return []
  if (step.humanText) nameChat(team, session, step.humanText)

  const agent = agentOf(team, session.agentId)
  const standing = standingContext(team, session, agent)
  const told = known?.memories ?? new Set<string>()
  const memories = session.profile.cohortTools.includes('memory')
    ? recall(team, agent, memoryFolder(team, session), step.humanText || turn.topic).filter(
        ({ text }) => !told.has(text),
      )
    : []
  team.briefed.set(sessionId, { standing, memories: told.union(new Set(memories.map(({ text }) => text))) })
  return [
    standing === known?.standing ? '' : standing,
    recalledMemories(memories),
    takeUndoNews(team, sessionId),
    step.first ? '' : turn.orders,
  ].filter(Boolean)
}

export function planRequest(team: Team, sessionId: string): RequestPlan {
  const session = sessions.get(team, sessionId)
  return {
    model: {
      reasoningEffort: session.profile.reasoningEffort,
      ...(team.turns.get(sessionId)?.fallback ?? modelOf(team, session)),
    },
    maxOutputTokens: team.config.maxOutputTokens,
  }
}

export async function beforeRequest(team: Team, sessionId: string, signal: AbortSignal): Promise<void> {
  const turn = team.turns.get(sessionId)
  if (!turn) throw refused('This turn began before Cohort was loaded. Send the message again.')
  if (!turn.admitted) await admit(team, sessions.get(team, sessionId), turn, signal)
  await team.scheduler.regainSlot(turn.id, signal)
}

export function refuseIfEnded(team: Team, session: Session, turn: Turn | undefined): void {
  const payer = groups.find(team, payingGroupId(session))
  if (payer && isStoppedByBudget(team, payer)) {
    // A compaction that the human asked for has no turn.
    if (!turn) throw refused(HOLD_TEXT.budget.en, HOLD_TEXT.budget.zh)
    endTurn(team, turn, { state: 'blocked', reason: HOLD_TEXT.budget })
  }
  if (turn?.verdict) throw refused(turn.verdict.reason?.en ?? `The turn of ${session.id} was ended.`)
}

/** A turn that Cohort didn't start takes its agent and, as a writer, its workspace. It needs no slot. */
async function admit(team: Team, session: Session, turn: Turn, signal: AbortSignal): Promise<void> {
  const refusal = sessionRefusal(team, session)
  if (refusal) throw refused(`${refusal.en} ${refusal.zh}`)
  const { agentId, kind, parentId } = session

  applyPermission(team, session)
  // A run that was claimed as a reader stays one, even if its permission has been raised since.
  turn.beganAsReader ||= !isWriter(team, session)
  if (agentId !== null && kind !== 'captain' && kind !== 'control' && parentId === null && !runIn(team, session.id)) {
    const workspace = turn.beganAsReader ? null : realFolder(session.profile.cwd)
    await team.scheduler.acquire(
      { id: turn.id, agentId, exclusive: [agentId], slot: false, group: null, workspace },
      signal,
    )
  }
  turn.admitted = true
}

function nameChat(team: Team, { id, chatId }: Session, firstMessage: string): void {
  const title = headline(firstMessage, 26)
  if (!chatId || !title || chats.get(team, chatId).title) return
  chats.update(team, chatId, { title })
  team.host.rename(id, title)
}
