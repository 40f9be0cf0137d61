import { refused } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import { composeReply } from '../discussion/delivery.ts'
import { takeUp } from '../discussion/runs.ts'
import { cancelDispatches } from '../dispatch/cancel.ts'
import { holdOf } from '../dispatch/holds.ts'
import { isUnattended, retryKindOf, startAfresh } from '../dispatch/retry.ts'
import {
  confirmEffects,
  dispatches,
  followUp,
  isFollowedUp,
  moveDispatch,
  spendReply,
  type DispatchRow,
} from '../dispatch/store.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { canContinue } from '../dispatch/view.ts'
import { messages } from '../groups/messages.ts'
import { retryableRunId, routineRuns, routines, runRoutine } from '../routines/run.ts'
import { modelOf } from '../sessions/overrides.ts'
import { sessions, type Session } from '../sessions/store.ts'
import { hasUnknownEffects } from '../work/report.ts'
import { changeWork } from '../work/shell.ts'

export const dispatchHandlers = {
  'dispatch.cancel'(call, { dispatchId }) {
    cancelDispatches(call, [dispatches.get(call.team, dispatchId)], say('The human cancelled it.', '已由真人取消。'))
  },
  'dispatch.sendNow': {
    async prepare({ team, after }, { dispatchId }) {
      const { session } = turnToJoin(team, dispatches.get(team, dispatchId))
      const model = await team.host.modelInfo(modelOf(team, session))
      return () => {
        const { turn, session: current } = turnToJoin(team, dispatches.get(team, dispatchId))
        const dispatch = moveDispatch(team, dispatchId, 'delivered', { sessionId: current.id, joinedId: turn.id })
        spendReply(team, dispatch.discussionId)
        const { text, images, humanWords } = composeReply(team, dispatch, current, model)
        team.db.afterCommit(() => turn.joined.add(dispatchId))
        after(() =>
          team.host.deliver(
            current.id,
            { id: dispatchId, text, images, humanWords },
            'steer',
            AbortSignal.any([turn.over, turn.signal]),
          ),
        )
      }
    },
  },
  'dispatch.continue'({ team }, { dispatchId }) {
    const dispatch = dispatches.get(team, dispatchId)
    if (!canContinue(team, dispatch)) {
      throw refused(
        'Only the newest turn of an unchanged member can be continued, and only once. Send it a new message instead.',
        '只能续写设置未变的成员的最新一轮，且只能续写一次。请改为发送新消息。',
      )
    }
    followUp(team, dispatch, 'continue')
  },
  'dispatch.confirm'({ team }, { dispatchId }) {
    if (dispatches.get(team, dispatchId).unknownCalls.length === 0) return
    const dispatch = confirmEffects(team, dispatchId)
    const { workId, assignmentId } = dispatch
    if (workId !== null && assignmentId !== null) {
      if (!hasUnknownEffects(team, dispatch)) changeWork(team, workId, { type: 'effects-confirmed', assignmentId })
      return
    }
    const inspection = dispatches.first(team, "followsId = ? AND inspectOnly AND state <> 'cancelled'", dispatchId)
    const isParked = dispatch.state === 'interrupted' && isUnattended(team, dispatch.groupId)
    if (inspection) takeUp(team, inspection)
    else if (isParked && !isFollowedUp(team, dispatchId)) takeUp(team, dispatch)
  },
  'dispatch.retry'({ team }, { dispatchId, afresh }) {
    const routine = routines.find(team, routineRuns.find(team, dispatchId)?.routineId ?? null)
    if (routine) {
      if (retryableRunId(team, routine) !== dispatchId) throw cannotRetry()
      return runRoutine(team, routine, 'retry')
    }
    const dispatch = dispatches.get(team, dispatchId)
    if (dispatch.endedAt === null && dispatch.fault && !afresh) return team.outages.tryNow(dispatchId)
    const kind = retryKindOf(team, dispatch)
    if (!kind) throw cannotRetry()
    if (afresh) startAfresh(team, kind, dispatch)
    kind.retry(team, dispatch)
  },
  'message.leaveOut'({ team }, { messageId, leftOut }) {
    messages.update(team, messageId, { leftOut })
  },
} satisfies Partial<Handlers>

function cannotRetry(): Error {
  return refused(
    'Only a run that failed can be retried, and only while nothing has taken its place.',
    '只能重试失败的运行，且其后不能已有新的运行。',
  )
}

function turnToJoin(team: Team, dispatch: DispatchRow): { turn: Turn; session: Session } {
  const turn = [...team.turns.values()].find(
    (running) =>
      running.dispatchId !== null && running.agentId === dispatch.agentId && running.groupId === dispatch.groupId,
  )
  const session = sessions.find(team, turn?.sessionId ?? null)
  if (
    dispatch.state === 'queued' &&
    dispatch.kind === 'message' &&
    !holdOf(team, dispatch) &&
    turn &&
    session?.kind === 'member'
  ) {
    return { turn, session }
  }
  throw refused(
    'Only a queued message can be sent now, and only while its member runs in this group.',
    '只有排队中的消息，且其成员正在此群运行时，才能立即发送。',
  )
}
