import { isJob } from '../../contract/groups.ts'
import type { CallObserver } from '../../host/port.ts'
import { postSoFar } from '../dispatch/posts.ts'
import { snapshotsOf } from '../dispatch/snapshots.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import type { Session } from '../sessions/store.ts'

/** Starting git or a session blocks the process for a while, so that waits until the request is on its way. */
const REQUEST_LEAVES_MS = 20

/** Streams a reply to the page, and uses the wait for it to get ahead with what comes next. */
export function followReply(team: Team, session: Session, turn: Turn): CallObserver['delta'] {
  // The stream of the reply before is about to give way, so an answer in it becomes a message now.
  const answered = turn.record.replies.at(-1)?.isAnswer && dispatches.find(team, turn.dispatchId)
  if (answered) team.db.transact(() => postSoFar(team, answered, turn.record))
  team.live.clear(turn)
  team.clock.after(REQUEST_LEAVES_MS, () => {
    if (turn.over.aborted) return
    snapshotsOf(team, session)?.whileModelThinks()
    const dispatch = dispatches.find(team, turn.dispatchId)
    const ahead =
      dispatch && !isJob(dispatch.kind) && team.kinds[dispatch.kind].whileModelThinks?.(team, dispatch, turn.over)
    if (ahead) team.background(ahead)
  })
  return (kind, text) => (kind === 'call' ? undefined : team.live.append(turn, kind, text))
}
