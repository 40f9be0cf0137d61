import { explainFault, type Fault } from '../../contract/faults.ts'
import type { Wait } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import type { Delivery, TurnEnd } from '../../host/port.ts'
import { awaitedCalls } from './awaited-call.ts'
import { endTurn } from './cancel.ts'
import type { Outcome } from './store.ts'
import type { Team } from './team.ts'
import type { Briefing, Turn } from './turn.ts'

/** Runs `body` as a turn that Cohort started: known to Stop, and released whatever happens. */
export async function asRun<Value>(team: Team, turn: Turn, body: () => Promise<Value>): Promise<Value> {
  team.runs.set(turn.id, turn)
  try {
    return await body()
  } finally {
    turn.timeLimit.stop()
    team.runs.delete(turn.id)
    team.scheduler.release(turn.id)
    turn.settled.resolve()
  }
}

/** Sends a delivery and waits until the turn that takes it up has ended and its background jobs are gone. */
export async function driveTurn(
  team: Team,
  turn: Turn,
  sessionId: string,
  { seenMessageId, ...delivery }: Omit<Delivery, 'id'> & Briefing,
): Promise<void> {
  turn.signal.throwIfAborted()
  turn.enter(sessionId, { text: delivery.text, seenMessageId })
  // A turn typed into this session may be waiting for the very claim that we hold, with our delivery behind it.
  const ahead = team.turns.get(sessionId)
  if (ahead) team.scheduler.waive(ahead.id)
  const withdrawn = (): void => {
    if (team.turns.get(sessionId) !== turn) turn.ended.resolve()
  }
  turn.signal.addEventListener('abort', withdrawn)
  await team.host.deliver(sessionId, { id: turn.id, ...delivery }, 'turn', turn.signal)
  await turn.ended.promise
  team.live.show(turn, { phase: 'finishing' })
  await team.host.stopJobs(sessionId)
}

/** The run whose delivery a session is working on, or has waiting. */
export function runIn(team: Team, sessionId: string): Turn | undefined {
  return team.runs.values().find((run) => run.sessionId === sessionId && !run.over.aborted)
}

export function outcomeOf({
  forcedOutcome,
  concluded,
  record,
}: Pick<Turn, 'forcedOutcome' | 'concluded' | 'record'>): Outcome {
  if (forcedOutcome) return forcedOutcome
  if (record.fault) return { state: 'failed', reason: explainFault(record.fault), fault: record.fault }
  return concluded && record.end?.kind === 'blocked' ? COMPLETED : outcomeOfEnd(record.end ?? { kind: 'aborted' })
}

export const COMPLETED: Outcome = { state: 'completed', reason: null }
export const INTERRUPTED: Outcome = {
  state: 'interrupted',
  reason: say('DSH stopped during this run.', 'DSH 在运行途中停止。'),
}

function outcomeOfEnd(end: TurnEnd): Outcome {
  switch (end.kind) {
    case 'completed':
      return COMPLETED
    case 'interrupted':
      return INTERRUPTED
    case 'error':
      return { state: 'failed', reason: say(end.message, end.message) }
    case 'output-limit':
      return { state: 'output-limit', reason: say('The reply reached the output limit.', '回复达到了输出上限。') }
    case 'blocked':
      return {
        state: 'blocked',
        reason: say('DSH or another plugin refused the turn.', 'DSH 或其他插件拒绝了这一轮。'),
      }
    case 'aborted':
      return { state: 'cancelled', reason: say('The turn was cancelled in its session.', '这一轮已在其会话中被取消。') }
  }
}

export function startTimeLimit(team: Team, turn: Turn): void {
  const { clock, config } = team
  const seconds = config.memberTimeoutMs / 1000
  turn.timeLimit.start(clock, config.memberTimeoutMs, () => {
    const call = awaitedCalls.get(turn)
    if (call?.giveUp) return call.giveUp.abort()
    const fault: Fault | undefined = call && {
      kind: 'silent',
      provider: call.model.provider,
      status: null,
      message: '',
    }
    const cause = fault ? explainFault(fault) : say('', '')
    const reason = say(
      `It made no progress for ${seconds} s (memberTimeoutMs). ${cause.en}`.trim(),
      `已有 ${seconds} 秒没有进展（memberTimeoutMs）。${cause.zh}`,
    )
    endTurn(team, turn, { state: 'timed-out', reason, fault })
  })
}

/** Waits with the turn's clock standing still. */
export async function offTheClock<Value>(turn: Turn | undefined, waiting: Promise<Value>): Promise<Value> {
  turn?.timeLimit.setWaiting(waiting, true)
  try {
    return await waiting
  } finally {
    turn?.timeLimit.setWaiting(waiting, false)
  }
}

/** What a chat's turn waits for before it can run, if it does. */
export function waitOfChat(team: Team, chatId: string | null): Wait | null {
  const turns = [...team.turns.values(), ...team.runs.values()].filter((turn) => chatId && turn.chatId === chatId)
  return turns.map(({ id }) => team.scheduler.waitOf(id)).find(Boolean) ?? null
}
