// What a member of an open group does through its tools.
import { refused } from '../../contract/errors.ts'
import type { About } from '../../contract/groups.ts'
import { handleKey } from '../../contract/handles.ts'
import { preferencesOf } from '../base/preferences.ts'
import { callingDispatch } from '../dispatch/caller.ts'
import { announceSpentAllowance } from '../dispatch/holds.ts'
import { findPosted } from '../dispatch/posts.ts'
import { enqueue, type DispatchRow } from '../dispatch/store.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { postMessage } from '../groups/messages.ts'
import { groupOf, memberByHandle, membersOf } from '../groups/store.ts'
import { recordConclusion } from '../progress/conclusions.ts'
import { createTask, tasks } from '../progress/tasks.ts'

export const memberHandlers = {
  'member.post'(call, { text, to }) {
    const { team } = call
    const dispatch = callingDispatch(call)
    const { id: dispatchId, groupId, agentId, discussionId, depth, taskId } = dispatch
    const recipients = recipientsOf(team, dispatch, to)
    if (recipients.length === 0 && findPosted(team, dispatchId, text)) return { handedOff: false }
    const about: About | null = recipients.length > 0 ? { kind: 'handoff', agentIds: recipients } : null
    const sourceMessageId = postMessage(team, {
      groupId,
      author: { kind: 'agent', agentId },
      text,
      about,
      dispatchId,
    }).id
    for (const recipient of recipients)
      enqueue(team, {
        groupId,
        agentId: recipient,
        discussionId,
        kind: 'handoff',
        sourceMessageId,
        taskId,
        depth: depth + 1,
      })
    if (recipients.length > 0) announceSpentAllowance(team, dispatch)
    return { handedOff: recipients.length > 0 }
  },
  'member.addTask'(call, { title, description }) {
    const { team } = call
    const { id, groupId, agentId: ownerId, sourceMessageId: messageId } = callingDispatch(call)
    const task =
      tasks.first(team, 'groupId = ? AND dispatchId = ? AND title = ?', groupId, id, title) ??
      createTask(team, { groupId, messageId, ownerId, title, description }, id)
    return { id: task.id }
  },
  'member.conclude': (call, body) => recordConclusion(call.team, callingDispatch(call), body),
} satisfies Partial<Handlers>

function recipientsOf(team: Team, { groupId, agentId, depth }: DispatchRow, to: string[]): string[] {
  const group = groupOf(team, groupId)
  const keys = to.map(handleKey).filter((key) => key !== 'human' && key !== handleKey(preferencesOf(team).nickname))
  if (keys.length === 0) return []
  const instead = 'Nothing was posted. Give your answer as your final text.'
  if (!group.handoffs || group.mode !== 'open') throw refused(`Hand-offs are off in this group. ${instead}`)
  if (depth >= group.handoffDepth)
    throw refused(`This chain has reached the group's limit of ${group.handoffDepth} hand-offs. ${instead}`)
  const named = keys.includes('all')
    ? membersOf(team, group).filter((member) => member.enabled)
    : keys.map((key) => memberByHandle(team, groupId, key))
  const others = [...new Set(named.map(({ id }) => id))].filter((id) => id !== agentId)
  if (others.length === 0) throw refused(`You can't hand off to yourself. ${instead}`)
  return others
}
