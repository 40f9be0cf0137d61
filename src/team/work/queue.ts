// Starts queued works as room is made. Like the scheduler, it looks after each commit, and nothing polls.
import { refused, STORE_RETRY_MS } from '../../contract/errors.ts'
import type { Topic } from '../../contract/events.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { alone } from '../base/alone.ts'
import { amendDispatch, grantReplies, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { adoptMessage, postNotice } from '../groups/messages.ts'
import { groups } from '../groups/store.ts'
import { sessions } from '../sessions/store.ts'
import { admissionsOf, queueHold } from './admission.ts'
import { enqueueWork, type Goal } from './enqueue.ts'
import { emptyInbox } from './rules/inbox.ts'
import { captainSeat } from './runs.ts'
import { changeWork } from './shell.ts'
import { loadInbox, openSteps, saveInbox, works } from './store.ts'

const MAY_MAKE_ROOM = new Set<Topic>(['work', 'dispatches', 'groups', 'agents', 'activity'])

export function watchQueues(team: Team): void {
  let isDue = false
  const look = (): void => {
    isDue = false
    if (team.closing.aborted) return
    team.db.flush()
    advanceQueues(team)
  }
  const retry = (error: unknown): void => {
    team.report(error)
    team.clock.after(STORE_RETRY_MS, wake)
  }
  const wake = (): void => {
    if (!isDue) team.background(Promise.resolve().then(look).catch(retry))
    isDue = true
  }
  team.db.onCommit(({ changes }) => {
    if (changes.some(({ topic }) => MAY_MAKE_ROOM.has(topic))) wake()
  })
}

export function advanceQueues(team: Team): void {
  const waiting = team.db.all<{ groupId: string }>("SELECT DISTINCT groupId FROM works WHERE status = 'queued'")
  for (const { groupId } of waiting) {
    if (queueHold(team, groupId)) continue
    for (const [workId, admission] of admissionsOf(team, groupId))
      if (admission === 'starts') alone(team, () => team.db.transact(() => startQueued(team, workId)))
  }
}

/** The work takes over the group's inbox, and with it the captain's session and turns: the one that opens it, and any behind that. */
export function openWork(team: Team, dispatch: DispatchRow, wanted: Goal, messageId: number | undefined): void {
  const { groupId, discussionId } = dispatch
  const own = { groupId, workId: null }
  const inbox = loadInbox(team, own)
  saveInbox(team, own, inbox, emptyInbox())
  const sourceMessageId = messageId ?? dispatch.sourceMessageId
  const workId = enqueueWork(team, groupId, { ...wanted, discussionId, sourceMessageId }, inbox)
  if (dispatch.workId !== null || admissionsOf(team, groupId).get(workId) !== 'starts') {
    throw refused(
      'This goal can\'t start now. Send "open" with "later":true and no plan: it joins the queue, and is planned when its turn comes.',
    )
  }
  for (const request of inbox.requests) adoptMessage(team, request.messageId, workId)
  sessions.update(team, dispatch.sessionId ?? '', { seat: captainSeat(team, { ...dispatch, workId }).key })
  for (const { id } of openSteps(team, own)) amendDispatch(team, id, { workId, discussionId })
  markStarted(team, workId)
  changeWork(team, workId, { type: 'admitted', messageId }, dispatch.id)
}

function startQueued(team: Team, workId: string): void {
  const { groupId, discussionId, number, goal } = works.get(team, workId)
  grantReplies(team, discussionId, groups.get(team, groupId).settings.replyAllowance)
  const text = say(`Work ${number} has started: ${headline(goal)}`, `事项 ${number} 已开始：${headline(goal)}`)
  postNotice(team, { groupId, workId }, text)
  markStarted(team, workId)
  changeWork(team, workId, { type: 'admitted' })
}

/** Where a work runs is settled when it first starts. */
function markStarted(team: Team, workId: string): void {
  const { groupId, startedAt } = works.get(team, workId)
  const { worktrees, workspace } = groups.get(team, groupId).settings
  const first = startedAt === null && { startedAt: team.clock.now(), repository: worktrees ? workspace : null }
  works.update(team, workId, { ...first, endedAt: null })
}
