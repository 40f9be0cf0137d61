// What the agents' tools change. No door but a tool's call can reach these.
import * as z from 'zod'
import { change } from './action.ts'
import { filledText, query, text, title } from './fields.ts'
import { memoryText } from './knowledge.ts'
import { conclusionBody } from './progress.ts'

const key = z.string().trim().min(1).max(60)
const order = {
  key,
  owner: z.string().optional(),
  requirements: filledText.optional(),
  after: z.array(key).optional(),
  reviewer: z.string().optional(),
  check: filledText.optional(),
}

/** Nobody is asked for it, but a model that names an assignment means that one. */
const handedIn = { key: key.optional() }

const operation = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('open'),
    goal: filledText,
    missing: text.optional(),
    later: z.boolean().optional(),
    follows: z.int().optional(),
    message: z.int().optional(),
  }),
  z.object({ op: z.literal('classify'), as: z.enum(['question', 'change']), message: z.int().optional() }),
  z.object({ op: z.literal('answer'), text: filledText, message: z.int().optional() }),
  z.object({ op: z.literal('place'), work: z.int(), message: z.int().optional() }),
  z.object({ op: z.literal('acknowledge'), key: key.optional() }),
  z.object({ op: z.literal('draft'), ...order }),
  z.object({ op: z.literal('assign'), ...order }),
  z.object({ op: z.literal('drop'), key }),
  z.object({ op: z.literal('brief'), progress: filledText, next: text.default(''), obstacles: text.default('') }),
  z.object({ op: z.literal('report'), report: filledText, sources: z.array(key).default([]) }),
  z.object({ op: z.literal('ask'), question: filledText }),
  z.object({ op: z.literal('complete'), report: filledText, commit: text.optional() }),
  z.object({
    op: z.literal('result'),
    status: z.enum(['done', 'partial', 'blocked']),
    summary: filledText,
    ...handedIn,
  }),
  z.object({ op: z.literal('assess'), verdict: z.enum(['approve', 'reject']), reasons: filledText, ...handedIn }),
  z.object({
    op: z.literal('read'),
    from: z.int().min(0).optional(),
    work: z.int().optional(),
    search: query.optional(),
  }),
])
export type Operation = z.infer<typeof operation>

export const operations = z.array(operation).min(1).max(250)

const MEMBER = ['member'] as const

export const memberActions = {
  'member.command': change()('Plan a work, or hand in to it.', z.strictObject({ ops: operations }), MEMBER),
  'member.post': change<{ handedOff: boolean }>()(
    'Post to the group, and hand off to the members named.',
    z.strictObject({ text: filledText, to: z.array(z.string()) }),
    MEMBER,
  ),
  'member.addTask': change<{ id: string }>()(
    'Register an action item.',
    z.strictObject({ title, description: text }),
    MEMBER,
  ),
  'member.conclude': change()('Record conclusions.', z.strictObject(conclusionBody.shape), MEMBER),
  'member.proposeMemory': change()('Propose a memory.', z.strictObject({ text: memoryText }), MEMBER),
}
