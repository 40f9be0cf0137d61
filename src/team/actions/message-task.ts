// A task that the human makes of a message, with whatever that message has already caused.
import type { Message } from '../../contract/groups.ts'
import { handleKey } from '../../contract/handles.ts'
import { headline } from '../../text/clip.ts'
import { namedMembers } from '../discussion/send.ts'
import { amendDispatch, dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages } from '../groups/messages.ts'
import { groupOf } from '../groups/store.ts'
import { createTask, tasks, type TaskRow } from '../progress/tasks.ts'
import { requests } from '../work/store.ts'

export function taskOfMessage(team: Team, message: Message): TaskRow {
  const { id: messageId, groupId, text, author, about } = message
  const existing =
    tasks.find(team, about?.kind === 'task' ? about.taskId : null) ??
    tasks.first(team, 'groupId = ? AND messageId = ?', groupId, messageId)
  if (existing) return existing

  const group = groupOf(team, groupId)
  const runs = runsCausedBy(team, message)
  const { named } = namedMembers(team, group, text)
  const ownerId = runs[0]?.agentId ?? (author.kind === 'agent' ? author.agentId : (named[0]?.id ?? group.leadId))
  const description = withoutAddressees(text, ['all', ...named.map(({ handle }) => handleKey(handle))])
  const title = headline(about?.kind === 'conclusion' ? description.slice(description.indexOf('- ') + 2) : description)
  const task = createTask(team, { groupId, messageId, ownerId, title: title || '…', description }, runs[0]?.id)
  for (const { id, taskId } of runs) if (!tasks.find(team, taskId)) amendDispatch(team, id, { taskId: task.id })
  // A goal that the captain only saved has not been worked on.
  const request = requests.find(team, messageId)
  return request && request.state !== 'saved' ? tasks.update(team, task.id, { requestId: messageId }) : task
}

/** Oldest first, down every hand-off. What a message to a captain caused is followed through its request. */
function runsCausedBy(team: Team, { id, groupId }: Message): DispatchRow[] {
  const first = dispatches.first(
    team,
    "sourceMessageId = ? AND groupId = ? AND kind IN ('message', 'handoff', 'task')",
    id,
    groupId,
  )
  if (!first) return []
  const causes = new Set<number | null>([id])
  return dispatches.where(team, 'discussionId = ? ORDER BY rowid', first.discussionId).filter((run) => {
    if (!causes.has(run.sourceMessageId)) return false
    for (const posted of messages.where(team, 'dispatchId = ?', run.id)) causes.add(posted.id)
    return true
  })
}

/** The card names its owner, who may change, so the mentions that the message began with go. */
function withoutAddressees(text: string, keys: string[]): string {
  const opening = /^(?:\s*[#＃][^\s#＃,，:：、]+[\s,，:：、]+)+/.exec(text)?.[0] ?? ''
  const words = opening.split(/[\s#＃,，:：、]+/).filter(Boolean)
  return words.every((word) => keys.includes(handleKey(word))) ? text.slice(opening.length) : text
}
