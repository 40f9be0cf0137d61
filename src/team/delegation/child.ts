import { refused } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { readModelText } from '../../text/model-text.ts'
import { endTurn } from '../dispatch/cancel.ts'
import { asRun, driveTurn, offTheClock, outcomeOf, startTimeLimit } from '../dispatch/drive.ts'
import type { Claim } from '../dispatch/pick.ts'
import { openSession } from '../dispatch/seats.ts'
import { discussions, dispatches, spendReply } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { Turn } from '../dispatch/turn.ts'
import { SESSION_PREFIX, sessions, type Profile } from '../sessions/store.ts'

export interface Child {
  kind: 'helper' | 'delegate'
  parentId: string
  agentId: string | null
  profile: Profile
  task: string
  /** What it has to hold, beyond what its caller does. */
  needs?: Omit<Claim, 'id'>
  onStart?(sessionId: string): void
}

/** Runs one turn in a subagent session and gives its final text. The child is gone when this returns or throws. */
export async function runChild(team: Team, child: Child, signal: AbortSignal): Promise<string> {
  const { kind, parentId, agentId, profile, task, needs } = child
  const caller = team.turns.get(parentId)
  const groupId = caller?.groupId ?? null
  const turn = new Turn({ id: team.newId(kind), agentId, groupId, caller })
  const id = SESSION_PREFIX + turn.id
  const cancel = (): void =>
    endTurn(team, turn, { state: 'cancelled', reason: say('Its caller was cancelled.', '其调用方已被取消。') })
  signal.throwIfAborted()
  if (kind === 'helper') payForHelper(team, caller)
  signal.addEventListener('abort', cancel)
  try {
    const running = asRun(team, turn, async () => {
      if (needs) await team.scheduler.acquire({ id: turn.id, ...needs }, turn.signal)
      turn.admit({ workspace: profile.readOnly ? null : profile.cwd })
      startTimeLimit(team, turn)
      const session = team.db.transact(() => {
        child.onStart?.(id)
        const row = { id, seat: id, kind, agentId, groupId, parentId, profile, chatId: null, seedId: null }
        return sessions.insert(team, { ...row, state: 'ready', seenMessageId: 0 })
      })
      try {
        await openSession(team, session, headline(task, 26), true)
        await driveTurn(team, turn, id, { text: task })
      } finally {
        await team.host.closeSession(id)
        sessions.update(team, id, { state: 'retired' })
        team.briefed.delete(id)
      }
    })
    // The child has a time limit of its own.
    await offTheClock(caller, running)
  } catch (error) {
    if (!turn.forcedOutcome) throw error
  } finally {
    signal.removeEventListener('abort', cancel)
  }
  const { state, reason } = outcomeOf(turn)
  const { reply, answer, toolLog } = turn.record
  if (state === 'completed') return answer || `The ${kind} finished and left no final text.`
  const lastText = readModelText(team.live.textOf(turn)).words || reply
  const diagnostics = [`Session: ${id}`, ...toolLog.slice(-10), lastText && `Its last text: ${lastText}`]
  throw refused([`The ${kind} ended ${state}. ${reason?.en}`, ...diagnostics.filter(Boolean)].join('\n'))
}

function payForHelper(team: Team, caller: Turn | undefined): void {
  const dispatch = dispatches.find(team, caller?.dispatchId ?? null)
  if (!dispatch) return
  const { used, allowance } = discussions.get(team, dispatch.discussionId)
  if (used >= allowance)
    throw refused("A helper uses one of the group's automatic replies, and none is left. Look it up yourself.")
  spendReply(team, dispatch.discussionId)
}
