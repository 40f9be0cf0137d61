import { say } from '../../contract/phrase.ts'
import { cancelDispatches, endTurns, stopTurns } from '../dispatch/cancel.ts'
import {
  clearInterruption,
  discussions,
  dispatches,
  followUp,
  grantReplies,
  interruptedDiscussions,
  isFollowedUp,
  openDispatches,
  type DispatchRow,
} from '../dispatch/store.ts'
import type { Call, Team } from '../dispatch/team.ts'
import { postNotice } from '../groups/messages.ts'
import { activeGroup, groups, isAvailable } from '../groups/store.ts'
import { changeGroup, changeScope } from '../work/shell.ts'
import { liveWorks } from '../work/store.ts'
import { isPausedByHuman } from './consent.ts'

const NOTHING_ROLLED_BACK = say('Stopped. No file was rolled back.', '已停止。没有回滚任何文件。')
const STOPPED = say('The group was stopped.', '群已停止。')

export function pauseGroup({ team, actor }: Call, groupId: string): void {
  groups.update(team, groupId, {
    paused: true,
    pausedByModel: actor.kind === 'relay' && !isPausedByHuman(team, groupId),
  })
}

export function stopGroup(call: Call, groupId: string): void {
  const { team, actor } = call
  groups.update(team, groupId, { paused: actor.kind === 'relay' && isPausedByHuman(team, groupId) })
  const open = openDispatches(team, groupId)
  if (liveWorks(team, groupId).length > 0 || open.length > 0) postNotice(team, groupId, NOTHING_ROLLED_BACK)
  for (const { id } of interruptedDiscussions(team, groupId)) clearInterruption(team, id)
  cancelDispatches(call, open, STOPPED, {
    quiet: true,
    meanwhile: () => changeGroup(team, groupId, { type: 'stopped' }),
  })
  // Turns typed straight into a member's session belong to the group too. Its control chat goes on.
  call.after(() => stopTurns(team, (turn) => turn.groupId === groupId && turn.dispatchId === null))
}

/** With no room to store a Stop, the group's turns still end now, and the Stop is stored before anything else is. */
export async function stopUnsaved({ team, actor }: Call, groupId: string): Promise<void> {
  team.db.defer(() => stopGroup({ team, actor, after() {} }, groupId))
  team.scheduler.wake()
  const turns = endTurns(team, (turn) => turn.groupId === groupId, { state: 'cancelled', reason: STOPPED, quiet: true })
  await Promise.all(turns.map(({ exited, settled }) => Promise.race([exited.promise, settled.promise])))
}

export function resumeGroup(team: Team, groupId: string): void {
  const wasHeld = activeGroup(team, groupId).paused || interruptedDiscussions(team, groupId).length > 0
  groups.update(team, groupId, { paused: false })
  for (const { id } of interruptedDiscussions(team, groupId)) {
    clearInterruption(team, id)
    const cutOff = dispatches.where(
      team,
      "discussionId = ? AND state = 'interrupted' AND workId IS NULL AND kind <> 'captain' ORDER BY rowid",
      id,
    )
    for (const dispatch of cutOff) {
      if (dispatch.joinedId !== null || isFollowedUp(team, dispatch.id)) continue
      if (isAvailable(team, groupId, dispatch.agentId)) followUp(team, dispatch, 'resume')
    }
  }
  // A captain that had halted waits for a word of its own, and the end of a pause or of a restart is not that.
  if (!wasHeld) changeGroup(team, groupId, { type: 'continued' })
  refillAllowances(team, groupId, openDispatches(team, groupId), wasHeld ? 'all' : 'spent')
}

/** Wakes the group's own captain if it has halted, and refills the spent allowances that are no work's. */
export function continueGroup(team: Team, groupId: string): void {
  changeScope(team, { groupId, workId: null }, { type: 'continued' })
  refillAllowances(
    team,
    groupId,
    openDispatches(team, groupId).filter(({ workId }) => workId === null),
    'spent',
  )
}

/** Of the discussions that these dispatches belong to: of all, or of those that have run out and hold one back. */
function refillAllowances(team: Team, groupId: string, open: DispatchRow[], which: 'all' | 'spent'): void {
  const { replyAllowance } = activeGroup(team, groupId)
  const going = open.filter(({ state }) => which === 'all' || state === 'queued')
  for (const id of new Set(going.map(({ discussionId }) => discussionId))) {
    const { used, allowance } = discussions.get(team, id)
    if (which === 'all' || used >= allowance) grantReplies(team, id, replyAllowance)
  }
}
