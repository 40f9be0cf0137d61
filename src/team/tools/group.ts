// The tools of a member in an open group. The history is for every role in the group.
import * as z from 'zod'
import { refused } from '../../contract/errors.ts'
import { filledText, query, text, title } from '../../contract/fields.ts'
import { conclusionBody } from '../../contract/progress.ts'
import { callingAgent, callingDispatch } from '../dispatch/caller.ts'
import { messages, pageOfMessages, searchMessages } from '../groups/messages.ts'
import { quoteMessage } from '../prompts/quote.ts'
import { defineTool, required } from './define.ts'
import { readRecord } from './record.ts'

const PAGE_CHARACTERS = 12_000

export const messageTool = defineTool({
  name: 'cohort_message',
  description:
    'Post to the group before your turn ends. With "to" (handles) it hands off: they are woken and your turn ends. Not needed for your final reply.',
  input: z.object({ text: filledText, to: z.array(z.string()).default([]) }),
  async run({ act }, input) {
    const { handedOff } = await act('member.post', input)
    return handedOff ? { text: 'Handed off.', endsTurn: true } : "Posted. Don't repeat it in your final text."
  },
})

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
  async run(call, { op, before, title: name, description, ...body }) {
    const { act } = call
    if (op === 'read') return readRecord(call, before)
    const { kind } = callingDispatch(call)
    if (op === 'task')
      return `Registered as ${(await act('member.addTask', { title: required(name, 'title'), description })).id}.`
    await act('member.conclude', body)
    return { text: 'Recorded.', endsTurn: kind === 'summary' }
  },
})
