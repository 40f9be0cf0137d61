// When the captain is woken, and what lies on its desk: the human's messages, and tidings from the work.
import type { Group } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { dispatches, enqueue, openDispatches, startDiscussion, type DispatchRow } from '../dispatch/store.ts'
import { postNotice } from '../groups/messages.ts'
import { groups, isAvailable } from '../groups/store.ts'
import { notify } from '../notifications.ts'
import type { Team } from '../team.ts'
import { advanceWork, withdrawQueued } from './advance.ts'
import { assignmentsOf, currentWork, inputs, outdateBrief, tidings } from './store.ts'

/** Puts a human's message before the captain. Returns the discussion that it belongs to, if the captain can run. */
export function takeInput(team: Team, group: Group, messageId: number): string | null {
  inputs.insert(team, { id: messageId, groupId: group.id, state: 'undelivered' })
  const work = currentWork(team, group.id)
  if (work) {
    outdateBrief(team, work.id)
    for (const assignment of assignmentsOf(team, work.id))
      if (assignment.state === 'running') withdrawQueued(team, assignment)
  }
  const dispatch = wakeForHuman(team, group, messageId)
  advanceWork(team, group.id)
  return dispatch?.discussionId ?? null
}

/** During a work, the captain's turn for the human is free of the allowance and runs even while paused. */
export function wakeForHuman(team: Team, group: Group, messageId: number): DispatchRow | null {
  groups.update(team, group.id, { stall: null })
  const dispatch = wakeCaptain(team, group)
  return (
    dispatch && dispatches.update(team, dispatch.id, { free: dispatch.workId !== null, sourceMessageId: messageId })
  )
}

/** One queued turn serves all that piles up until it starts. */
export function wakeCaptain(team: Team, group: Group): DispatchRow | null {
  const queued = openDispatches(team, group.id).find(({ kind, state }) => kind === 'captain' && state === 'queued')
  if (queued) return queued
  if (!isAvailable(team, group.id, group.leadId)) {
    stall(
      team,
      group.id,
      say(
        'The captain is disabled. Enable it or choose another, then continue.',
        '队长已停用。请启用它或另选队长，然后继续。',
      ),
    )
    return null
  }
  const work = currentWork(team, group.id)
  const discussionId = work?.discussionId ?? startDiscussion(team, group)
  return enqueue(team, {
    groupId: group.id,
    agentId: group.leadId,
    discussionId,
    kind: 'captain',
    workId: work?.id ?? null,
  })
}

/** Marks what the starting turn carries. It leaves the desk only if that turn ends well. */
export function handToCaptain(team: Team, { id: dispatchId, groupId }: DispatchRow): void {
  for (const { id } of tidings.where(team, 'groupId = ?', groupId)) tidings.update(team, id, { dispatchId })
  for (const { id } of inputs.where(team, "groupId = ? AND state = 'undelivered'", groupId))
    inputs.update(team, id, { state: 'unclassified' })
}

export function clearCaptainDesk(team: Team, groupId: string): void {
  inputs.remove(team, 'groupId = ?', groupId)
  tidings.remove(team, 'groupId = ?', groupId)
  groups.update(team, groupId, { stall: null })
}

/** Things wait for the human. The captain is never retried by itself. */
export function stall(team: Team, groupId: string, reason: Phrase, manner?: 'quietly'): void {
  groups.update(team, groupId, { stall: reason })
  if (manner === 'quietly') return
  postNotice(team, groupId, reason)
  notify(team, groupId, 'failure', reason)
}
