// The tools of a member in an open group.
import * as z from 'zod'
import { refused } from '../../contract/errors.ts'
import { filledText, query, text, title } from '../../contract/fields.ts'
import { handleKey } from '../../contract/handles.ts'
import { conclusionBody } from '../../contract/progress.ts'
import { enqueue, type DispatchRow } from '../../team/dispatch/store.ts'
import { announceSpentAllowance } from '../../team/groups/needs.ts'
import { messages, pageOfMessages, postMessage, searchMessages } from '../../team/groups/messages.ts'
import { groupOf, memberByHandle, membersOf } from '../../team/groups/store.ts'
import { preferencesOf } from '../../team/preferences.ts'
import { pageOfArtifacts } from '../../team/progress/artifacts.ts'
import { listConclusions, recordConclusion } from '../../team/progress/conclusions.ts'
import { createTask, listTasks, tasks } from '../../team/progress/tasks.ts'
import type { Team } from '../../team/team.ts'
import { latestWork } from '../../team/work/store.ts'
import { mentionOf } from '../../team/agents/store.ts'
import { clip } from '../../text/clip.ts'
import { oneLine, quote, quoteMessage } from '../prompts/quote.ts'
import { callingAgent, callingDispatch, defineTool, required, statusReply } from './define.ts'

const PAGE_CHARACTERS = 12_000
const ARTIFACTS_PER_PAGE = 32

export const messageTool = defineTool({
  name: 'cohort_message',
  description:
    'Post to the group before your turn ends. With "to" (handles) it hands off: they are woken and your turn ends. Not needed for your final reply.',
  input: z.object({ text: filledText, to: z.array(z.string()).default([]) }),
  run(call, { text: words, to }) {
    const { team } = call
    const dispatch = callingDispatch(call)
    const { id: dispatchId, groupId, agentId, discussionId, depth } = dispatch
    const recipients = recipientsOf(team, dispatch, to)
    team.db.transact(() => {
      const sourceMessageId = postMessage(team, {
        groupId,
        author: { kind: 'agent', agentId },
        text: words,
        dispatchId,
      }).id
      for (const recipient of recipients) {
        enqueue(team, { groupId, agentId: recipient, discussionId, kind: 'handoff', sourceMessageId, depth: depth + 1 })
      }
      if (recipients.length > 0) announceSpentAllowance(team, dispatch)
    })
    return recipients.length > 0
      ? { text: 'Handed off.', endsTurn: true }
      : "Posted. Don't repeat it in your final text."
  },
})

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

export const historyTool = defineTool({
  name: 'cohort_history',
  description:
    "Read this group's older messages: search by query, page back with before (a message id), or read one whole by id, from offset.",
  input: z.object({
    query: query.optional(),
    before: z.int().optional(),
    id: z.int().optional(),
    offset: z.int().min(0).default(0),
  }),
  run(call, { query: sought, before, id, offset }) {
    const { team } = call
    const groupId = callingAgent(call).session.groupId ?? ''
    if (id !== undefined) {
      const message = messages.find(team, id)
      if (message?.groupId !== groupId) throw refused(`This group has no message ${id}.`)
      return quoteMessage(team, { ...message, text: message.text.slice(offset) }, PAGE_CHARACTERS)
    }
    const found = sought
      ? searchMessages(team, sought, groupId, 20).toReversed()
      : pageOfMessages(team, groupId, { before, limit: 20 })
    return (
      found.map((message) => quoteMessage(team, message, PAGE_CHARACTERS / 20)).join('\n\n') || 'No messages found.'
    )
  },
})

export const progressTool = defineTool({
  name: 'cohort_progress',
  description:
    "The group's record. read {before?}: tasks, conclusions and artifacts. task {title, description?}: register an action item for work you were given. conclude {conclusions, disagreements, unverified, nextSteps, messageIds, taskIds}: record a summary; ends your turn when you were asked for one.",
  input: z.object({
    op: z.enum(['read', 'task', 'conclude']),
    before: z.int().optional(),
    title: title.optional(),
    description: text.default(''),
    ...conclusionBody.shape,
  }),
  run(call, { op, before, title: name, description, ...body }) {
    const { team } = call
    if (op === 'read') return statusReply(call, readProgress(team, callingAgent(call).session.groupId ?? '', before))
    const { id, groupId, agentId, sourceMessageId: messageId, kind } = callingDispatch(call)
    if (op === 'conclude') {
      recordConclusion(team, groupId, agentId, body)
      return { text: 'Recorded.', endsTurn: kind === 'summary' }
    }
    const task =
      tasks.first(team, 'groupId = ? AND dispatchId = ? AND title = ?', groupId, id, required(name, 'title')) ??
      createTask(team, { groupId, messageId, ownerId: agentId, title: required(name, 'title'), description }, id)
    return `Registered as ${task.id}.`
  },
})

function readProgress(team: Team, groupId: string, before: number | undefined): string {
  const brief = latestWork(team, groupId)?.brief
  const page = pageOfArtifacts(team, groupId, ARTIFACTS_PER_PAGE + 1, before)
  const shown = page.slice(0, ARTIFACTS_PER_PAGE)
  const section = (heading: string, lines: string[]): string => `${heading}:\n${lines.join('\n') || 'none'}`
  return [
    section('Brief', brief ? [quote(clip(brief.progress, 2000))] : []),
    section(
      'Tasks (at most 20)',
      listTasks(team, groupId, 20).map(
        (task) => `- ${task.id} ${task.state} ${mentionOf(team, task.ownerId)}: ${oneLine(task.title)}`,
      ),
    ),
    section(
      'Conclusions (at most 3)',
      listConclusions(team, groupId, 3).map(({ body }) => `- ${clip(JSON.stringify(body), 2000)}`),
    ),
    section(
      'Artifacts',
      shown.map(({ id, change, path }) => `- ${id} ${change}: ${oneLine(path)}`),
    ),
    page.length > shown.length ? `There are older artifacts: read with before=${shown.at(-1)?.id}.` : '',
  ]
    .join('\n\n')
    .trim()
}
