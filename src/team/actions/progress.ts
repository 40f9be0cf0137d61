import { refused } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { previewOf } from '../../text/preview.ts'
import { writeSetting } from '../base/preferences.ts'
import { addArtifact, artifacts, blindSpotsOf, pageOfArtifacts, previews } from '../dispatch/artifacts.ts'
import { changedRuns, undoStateOf } from '../dispatch/changed-runs.ts'
import { dispatches, enqueue, openDispatches, startDiscussion } from '../dispatch/store.ts'
import type { Handlers } from '../dispatch/team.ts'
import { messages, postNotice } from '../groups/messages.ts'
import { activeGroup, availableMember, groups } from '../groups/store.ts'
import { listConclusions } from '../progress/conclusions.ts'
import { tasks } from '../progress/tasks.ts'
import { groupUsage, pricesOf, usageByAgent } from '../usage/totals.ts'
import { taskOfMessage } from './message-task.ts'
import { listTasks, moveTask, requireMove, toTask } from './tasks.ts'

export const progressHandlers = {
  'task.list': ({ team }, { groupId }) => ({ tasks: listTasks(team, groups.get(team, groupId).id, 500) }),
  'task.create': ({ team }, { messageId }) => toTask(team, taskOfMessage(team, messages.get(team, messageId))),
  'task.update'({ team }, { taskId, ...patch }) {
    const task = tasks.get(team, taskId)
    requireMove(team, task, 'edit')
    if (patch.ownerId && patch.ownerId !== task.ownerId) {
      requireMove(team, task, 'continue')
      availableMember(team, task.groupId, patch.ownerId)
    }
    tasks.update(team, taskId, { ...patch, touchedAt: team.clock.now() })
  },
  'task.move': ({ team }, { taskId, move }) => moveTask(team, tasks.get(team, taskId), move),
  'group.artifacts'({ team }, { groupId, limit, before, query }) {
    const blindSpots = blindSpotsOf(team, groups.get(team, groupId).id)
    return {
      artifacts: pageOfArtifacts(team, groupId, limit, before, query),
      total:
        team.db.get<{ total: number }>('SELECT count(*) AS total FROM artifacts WHERE groupId = ?', groupId)?.total ??
        0,
      blindSpots,
    }
  },
  'run.changes': ({ team }, { dispatchId }) => ({
    artifacts: artifacts.where(team, 'dispatchId = ? ORDER BY id DESC', dispatches.get(team, dispatchId).id),
    undo: undoStateOf(team, changedRuns.find(team, dispatchId)),
  }),
  'artifact.preview': ({ team }, { artifactId }) => previews.get(team, artifactId).preview,
  'artifact.collect'({ team }, { messageId }) {
    const { groupId, author, text } = messages.get(team, messageId)
    if (artifacts.first(team, "groupId = ? AND origin = 'message' AND messageId = ?", groupId, messageId)) return
    const agentId = author.kind === 'agent' ? author.agentId : null
    const path = headline(text)
    addArtifact(
      team,
      { groupId, dispatchId: null, agentId, origin: 'message', tool: null, change: 'added', path, messageId },
      previewOf('message.md', '', text),
    )
  },
  'conclusion.list': ({ team }, { groupId }) => ({
    conclusions: listConclusions(team, groups.get(team, groupId).id, 200),
  }),
  'group.summarise'({ team }, { groupId }) {
    const group = activeGroup(team, groupId)
    if (group.mode === 'command')
      throw refused("In command mode the captain's brief is the summary.", '指挥模式下，队长的简报就是总结。')
    if (openDispatches(team, groupId).some(({ kind }) => kind === 'summary')) return
    const { id: agentId, name } = availableMember(team, groupId, group.leadId)
    const notice = postNotice(
      team,
      groupId,
      say(`${name} was asked to summarise this round.`, `已请 ${name} 总结本轮讨论。`),
    )
    enqueue(team, {
      groupId,
      agentId,
      discussionId: startDiscussion(team, group),
      kind: 'summary',
      sourceMessageId: notice.id,
    })
  },
  'group.usage': ({ team }, { groupId }) => groupUsage(team, groups.get(team, groupId).id),
  'agent.usage': ({ team }) => ({ agents: usageByAgent(team) }),
  'price.list': ({ team }) => ({ prices: pricesOf(team) }),
  'price.set': ({ team }, { model, price }) =>
    writeSetting(team, 'prices', { ...pricesOf(team), [model]: price ?? undefined }),
} satisfies Partial<Handlers>
