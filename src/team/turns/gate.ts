// Every model call of a session of Cohort's passes here, whoever started the turn.
import { existsSync } from 'node:fs'
import { refused } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import type { RequestPlan, Step } from '../../host/port.ts'
import { realFolder } from '../../paths/folders.ts'
import { headline } from '../../text/clip.ts'
import { agentOf } from '../agents/store.ts'
import { endTurn } from '../dispatch/cancel.ts'
import { takeUndoNews } from '../dispatch/changed-runs.ts'
import { isWriter } from '../dispatch/claims.ts'
import { runIn } from '../dispatch/drive.ts'
import { HOLD_TEXT, isOverWorkBudget, WORK_HOLD_TEXT } from '../dispatch/holds.ts'
import { sessionRefusal } from '../dispatch/seats.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { groups } from '../groups/store.ts'
import { memoryFolder, recall } from '../memory/store.ts'
import { identityAndRoster } from '../prompts/identity.ts'
import { recalledMemories } from '../prompts/memories.ts'
import { describeNow } from '../prompts/now.ts'
import { chats, chatTitle } from '../sessions/chats.ts'
import { applyPermission } from '../sessions/overrides.ts'
import { sessions, type Session } from '../sessions/store.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { judgeReply } from './conduct.ts'
import { modelNow } from './fallback.ts'
import { payingGroupId } from './meter.ts'
import { awaitProvider } from './provider.ts'

const CARRY_ON =
  'Your history was shortened, so this is again what the turn began with. Go on from where you are, and repeat nothing that is done.'

export function beforeStep(team: Team, sessionId: string, step: Step): string[] | 'end' {
  const turn = team.turns.get(sessionId)
  if (!turn) return []
  const correction = judgeReply(team, turn, step.hasInput)
  // DSH would go on after a concluding tool if one of its own reminders is waiting.
  if (turn.concluded && !step.hasInput) return 'end'
  turn.reopen()
  return [...brief(team, sessionId, turn, step), ...(correction === null ? [] : [correction])]
}

export function beforeEnd(team: Team, sessionId: string): string | null {
  const turn = team.turns.get(sessionId)
  return turn ? judgeReply(team, turn, false) : null
}

export function beforeRetry(team: Team, sessionId: string): string[] {
  const turn = team.turns.get(sessionId)
  return turn ? brief(team, sessionId, turn, { first: false, humanText: '' }) : []
}

/**
 * Whatever has changed since the session was last told is appended as a message; the system text never changes.
 * A compaction makes it a session that was never told, and in mid-turn one that has lost its orders too.
 */
function brief(team: Team, sessionId: string, turn: Turn, step: Omit<Step, 'hasInput'>): string[] {
  const known = team.briefed.get(sessionId)
  if (known && !step.first) return []
  const session = sessions.get(team, sessionId)
  const orders = turn.briefing && !step.first ? [turn.briefing.text] : []
  if (orders.length > 0 && turn.record.replies.length > 0) orders.push(CARRY_ON)
  if (session.agentId === null || session.kind === 'helper') {
    if (turn.briefing) team.briefed.set(sessionId, { identity: '', memories: new Set() })
    return step.first || turn.briefing ? [describeNow(team.clock.now()), ...orders] : []
  }
  if (step.humanText) nameChat(team, session, step.humanText)

  const agent = agentOf(team, session.agentId)
  const identity = identityAndRoster(team, session, agent)
  const told = known?.memories ?? new Set<string>()
  const memories = session.profile.cohortTools.includes('memory')
    ? recall(team, agent, memoryFolder(team, session), step.humanText || (turn.briefing?.text ?? '')).filter(
        ({ text }) => !told.has(text),
      )
    : []
  team.briefed.set(sessionId, { identity, memories: told.union(new Set(memories.map(({ text }) => text))) })
  return [
    identity === known?.identity ? '' : identity,
    recalledMemories(memories),
    takeUndoNews(team, sessionId),
    describeNow(team.clock.now()),
    ...orders,
  ].filter(Boolean)
}

export function planRequest(team: Team, sessionId: string): RequestPlan {
  const session = sessions.get(team, sessionId)
  return {
    model: {
      reasoningEffort: session.profile.reasoningEffort,
      ...modelNow(team, sessionId),
    },
    maxOutputTokens: team.config.maxOutputTokens,
  }
}

export async function beforeRequest(team: Team, sessionId: string, signal: AbortSignal): Promise<boolean> {
  const turn = team.turns.get(sessionId)
  if (!turn) throw refused('This turn began before Cohort was loaded. Send the message again.')
  if (turn.access === null) await admit(team, sessions.get(team, sessionId), turn, signal)
  return awaitProvider(team, sessionId, turn, signal)
}

export function refuseIfEnded(team: Team, session: Session, turn: Turn | undefined): void {
  const payer = groups.find(team, payingGroupId(session))
  if (payer && isStoppedByBudget(team, payer)) {
    // A compaction that the human asked for has no turn.
    if (!turn) throw refused(HOLD_TEXT.budget.en, HOLD_TEXT.budget.zh)
    endTurn(team, turn, { state: 'blocked', reason: HOLD_TEXT.budget, sequel: 'carry-on' })
  }
  // A helper or delegate spends the budget of the run that called it.
  const dispatch = dispatches.find(team, team.turns.get(session.parentId ?? session.id)?.dispatchId ?? null)
  if (turn && dispatch && isOverWorkBudget(team, dispatch))
    endTurn(team, turn, { state: 'blocked', reason: WORK_HOLD_TEXT.budget, quiet: true, sequel: 'carry-on' })
  if (turn?.forcedOutcome) throw refused(turn.forcedOutcome.reason?.en ?? `The turn of ${session.id} was ended.`)
}

/** A tool would make a renamed folder again, empty, and the member would go on in that. */
export function refuseIfFolderIsGone(team: Team, { profile: { cwd } }: Session, turn: Turn): void {
  if (existsSync(cwd)) return
  const reason = say(
    `The workspace ${cwd} is no longer there. Move it back, or choose its new place in the settings.`,
    `工作区 ${cwd} 已不在原处。请将它移回，或在设置中选择它的新位置。`,
  )
  endTurn(team, turn, { state: 'failed', reason })
  throw refused(reason.en, reason.zh)
}

/** A turn that Cohort didn't start takes its agent and, as a writer, its workspace. It needs no slot. */
async function admit(team: Team, session: Session, turn: Turn, signal: AbortSignal): Promise<void> {
  const refusal = sessionRefusal(team, session)
  if (refusal) throw refused(`${refusal.en} ${refusal.zh}`)
  const { agentId, kind, parentId } = session

  applyPermission(team, session)
  const workspace = isWriter(team, session) ? realFolder(session.profile.cwd) : null
  if (agentId !== null && kind !== 'captain' && kind !== 'control' && parentId === null && !runIn(team, session.id)) {
    await team.scheduler.acquire(
      { id: turn.id, agentId, exclusive: [agentId, session.seat], slot: false, group: null, workspace },
      signal,
    )
  }
  turn.admit({ workspace })
}

function nameChat(team: Team, { id, chatId }: Session, firstMessage: string): void {
  const title = headline(firstMessage, 26)
  if (!chatId || !title || chatTitle(team, chats.get(team, chatId))) return
  chats.update(team, chatId, { title })
  team.host.rename(id, title)
}
