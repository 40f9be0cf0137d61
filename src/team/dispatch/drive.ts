import { say } from '../../contract/phrase.ts'
import type { Delivery, TurnEnd } from '../../host/port.ts'
import type { Team } from '../team.ts'
import { endTurn } from './cancel.ts'
import type { Outcome } from './store.ts'
import type { Turn } from './turn.ts'

/** Runs `body` as a turn that Cohort started: known to Stop, within the time limit, and released whatever happens. */
export async function asRun<Value>(team: Team, turn: Turn, body: () => Promise<Value>): Promise<Value> {
  team.runs.set(turn.id, turn)
  startTimer(team, turn)
  try {
    return await body()
  } finally {
    turn.timer?.pause()
    turn.timer = null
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
  delivery: Omit<Delivery, 'id'>,
): Promise<void> {
  turn.abort.signal.throwIfAborted()
  turn.sessionId = sessionId
  turn.admitted = true
  turn.topic = delivery.text
  // A turn typed into this session may be waiting for the very claim that we hold, with our delivery behind it.
  const ahead = team.turns.get(sessionId)
  if (ahead) team.scheduler.waive(ahead.id)
  const withdrawn = (): void => {
    if (team.turns.get(sessionId) !== turn) turn.ended.resolve()
  }
  turn.abort.signal.addEventListener('abort', withdrawn)
  await team.host.deliver(sessionId, { id: turn.id, ...delivery }, 'turn', turn.abort.signal)
  await turn.ended.promise
  turn.phase = 'finishing'
  team.live.touch(turn)
  await team.host.stopJobs(sessionId)
}

/** The run whose delivery a session is working on, or has waiting. */
export function runIn(team: Team, sessionId: string): Turn | undefined {
  return team.runs.values().find((run) => run.sessionId === sessionId && !run.over.signal.aborted)
}

export function outcomeOf({ verdict, concluded, record }: Pick<Turn, 'verdict' | 'concluded' | 'record'>): Outcome {
  if (verdict) return verdict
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

function startTimer(team: Team, turn: Turn): void {
  const { clock, config } = team
  const seconds = config.memberTimeoutMs / 1000
  const reason = say(
    `It ran for longer than ${seconds} s (memberTimeoutMs).`,
    `运行超过了 ${seconds} 秒（memberTimeoutMs）。`,
  )
  let leftMs = config.memberTimeoutMs
  let running: { since: number; cancel(): void } | null = null
  turn.timer = {
    resume() {
      running ??= {
        since: clock.now(),
        cancel: clock.after(leftMs, () => endTurn(team, turn, { state: 'timed-out', reason })),
      }
    },
    pause() {
      running?.cancel()
      leftMs -= clock.now() - (running?.since ?? clock.now())
      running = null
    },
  }
  turn.timer.resume()
}
