// Members that answer one message in turn. Only one is dispatched at a time, so whatever holds or ends it holds the rest.
import { say } from '../../contract/phrase.ts'
import { listed } from '../../text/clip.ts'
import { agentOf, mentionOf } from '../agents/store.ts'
import { artifacts } from '../dispatch/artifacts.ts'
import { announceSpentAllowance } from '../dispatch/holds.ts'
import { discussions, dispatches, enqueue, isFollowedUp, stillToAsk, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { postNotice } from '../groups/messages.ts'
import { isAvailable } from '../groups/store.ts'
import { oneLine } from '../prompts/quote.ts'

const FILES_NAMED = 30

/** After a run's end, asks the next member if all that came before has finished, hand-offs included. */
export function askNext(team: Team, ended: DispatchRow): void {
  const { groupId, discussionId } = ended
  const rest = stillToAsk(team, discussionId)
  if (rest.length === 0) return
  const runs = runsOf(team, discussionId)
  if (runs.some(({ endedAt }) => endedAt === null)) return
  const nameOf = (agentId: string): string => agentOf(team, agentId).name

  const unfinished = runs.find((run) => (run.state !== 'completed' || run.inspectOnly) && !isFollowedUp(team, run.id))
  if (unfinished) {
    if (ended.forcedOutcome?.quiet) return
    const [earlier, later] = [nameOf(unfinished.agentId), listed(rest.map(nameOf))]
    const text =
      unfinished.state === 'cancelled'
        ? say(`Not asked, since ${earlier} was cancelled: ${later}.`, `${earlier} 已取消，因此不再轮到：${later}。`)
        : say(`Not asked until ${earlier} has finished: ${later}.`, `等 ${earlier} 完成后才会轮到：${later}。`)
    return void postNotice(team, groupId, text)
  }
  for (const agentId of rest) {
    if (isAvailable(team, groupId, agentId)) {
      const sourceMessageId = runs[0]?.sourceMessageId ?? null
      enqueue(team, { groupId, agentId, discussionId, kind: 'message', sourceMessageId })
      return announceSpentAllowance(team, ended)
    }
    const name = nameOf(agentId)
    postNotice(
      team,
      groupId,
      say(`${name} is disabled or has left, and was passed over.`, `${name} 已停用或已离开，已跳过。`),
    )
  }
}

/** Tells a member its place in the order, and where the files of those before it are. */
export function describeTurn(team: Team, dispatch: DispatchRow): string {
  const { inTurn } = discussions.get(team, dispatch.discussionId)
  if (!inTurn.includes(dispatch.agentId) || dispatch.depth > 0) return ''
  const files = earlierWriters(team, dispatch).flatMap(({ id, agentId, workspace }) => {
    const paths = artifacts.where(team, 'dispatchId = ? ORDER BY id DESC', id).map(({ path }) => oneLine(path))
    return paths.length > 0 ? `${mentionOf(team, agentId)} changed, in ${workspace}: ${listed(paths, FILES_NAMED)}` : []
  })
  const order = inTurn.map((agentId) => mentionOf(team, agentId)).join(', then ')
  return [`Members answer it in turn: ${order}. Do only your part; Cohort wakes whoever is next.`, ...files].join('\n')
}

/** Where members have folders of their own, a later one may read those that the earlier ones wrote in. */
export function foldersOfEarlier(team: Team, sessionId: string): string[] {
  const dispatch = dispatches.find(team, team.turns.get(sessionId)?.dispatchId ?? null)
  if (!dispatch || discussions.get(team, dispatch.discussionId).inTurn.length === 0) return []
  return earlierWriters(team, dispatch).flatMap(({ workspace }) => workspace ?? [])
}

function runsOf(team: Team, discussionId: string): DispatchRow[] {
  return dispatches.where(team, 'discussionId = ? ORDER BY rowid', discussionId)
}

function earlierWriters(team: Team, { discussionId, agentId }: DispatchRow): DispatchRow[] {
  return runsOf(team, discussionId).filter((run) => run.workspace !== null && run.agentId !== agentId)
}
