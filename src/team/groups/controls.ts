import { say } from '../../contract/phrase.ts'
import { cancelDispatches, stopTurns } from '../dispatch/cancel.ts'
import { discussions, dispatches, followUp, hasJoinedTurn, isFollowedUp, openDispatches } from '../dispatch/store.ts'
import type { Call, Team } from '../team.ts'
import { advanceWork, closeWork } from '../work/advance.ts'
import { clearCaptainDesk, wakeCaptain } from '../work/captain.ts'
import { currentWork } from '../work/store.ts'
import { isPausedByHuman } from './consent.ts'
import { postNotice } from './messages.ts'
import { activeGroup, groups, isAvailable } from './store.ts'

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
  const work = currentWork(team, groupId)
  if (work || open.length > 0)
    postNotice(team, groupId, say('Stopped. No file was rolled back.', '已停止。没有回滚任何文件。'))
  if (work) closeWork(team, work, 'stopped')
  clearCaptainDesk(team, groupId)
  for (const { id } of interruptedDiscussions(team, groupId)) discussions.update(team, id, { interrupted: false })
  cancelDispatches(call, open, say('The group was stopped.', '群已停止。'), 'quietly')
  // Turns typed straight into a member's session belong to the group too. Its control chat goes on.
  call.after(() => stopTurns(team, (turn) => turn.groupId === groupId && turn.dispatchId === null))
}

export function resumeGroup(team: Team, groupId: string): void {
  const group = activeGroup(team, groupId)
  const { stall } = groups.get(team, groupId)
  groups.update(team, groupId, { paused: false, stall: null })
  for (const { id } of interruptedDiscussions(team, groupId)) {
    discussions.update(team, id, { interrupted: false })
    const cutOff = dispatches.where(
      team,
      "discussionId = ? AND state = 'interrupted' AND assignmentId IS NULL AND kind <> 'captain' ORDER BY rowid",
      id,
    )
    for (const dispatch of cutOff) {
      if (hasJoinedTurn(dispatch) || isFollowedUp(team, dispatch.id)) continue
      if (isAvailable(team, groupId, dispatch.agentId)) followUp(team, dispatch, 'resume')
    }
  }
  if (stall && group.mode === 'command') wakeCaptain(team, group)
  advanceWork(team, groupId)
  const waiting = new Set(openDispatches(team, groupId).map((dispatch) => dispatch.discussionId))
  for (const id of waiting)
    discussions.update(team, id, { allowance: discussions.get(team, id).used + group.replyAllowance })
}

export function interruptedDiscussions(team: Team, groupId: string): { id: string }[] {
  return discussions.where(team, 'groupId = ? AND interrupted', groupId)
}
