import * as z from 'zod'
import { ANYONE, change, read } from './action.ts'
import { id, nothing, query, text, title } from './fields.ts'
import type { Phrase } from './phrase.ts'
import type { UndoState } from './undo.ts'

export type TaskState =
  | 'todo'
  | 'queued'
  | 'running'
  | 'awaiting-acceptance'
  | 'needs-attention'
  | 'accepted'
  | 'shelved'
export type TaskMove = 'edit' | 'continue' | 'accept' | 'shelve' | 'restore' | 'delete'

/** What the human can do with a task in each state. */
export const TASK_MOVES: Record<TaskState, readonly TaskMove[]> = {
  todo: ['edit', 'continue', 'accept', 'shelve', 'delete'],
  queued: ['edit'],
  running: ['edit'],
  'awaiting-acceptance': ['edit', 'continue', 'accept', 'shelve'],
  'needs-attention': ['edit', 'continue', 'accept', 'shelve', 'delete'],
  accepted: ['restore'],
  shelved: ['restore'],
}

export interface Task {
  id: string
  groupId: string
  messageId: number | null
  title: string
  description: string
  ownerId: string
  state: TaskState
  runs: number
  paths: string[]
  touchedAt: number
}

export interface Artifact {
  id: number
  groupId: string
  dispatchId: string | null
  agentId: string | null
  /** `tool`: a write or edit result. `snapshot`: changed during the run. `message`: collected by the human. */
  origin: 'tool' | 'snapshot' | 'message'
  tool: string | null
  change: 'added' | 'changed' | 'deleted'
  path: string
  messageId: number | null
  createdAt: number
}

export const PREVIEW_CHARACTERS_MAX = 16_000

export interface Preview {
  before: string
  after: string
  /** The sides hold only the parts that differ, so their lines are not the file's. */
  excerpt?: true
  cut: boolean
  binary: boolean
  /** Git ignores the file, so its text may be a secret, and is left out. */
  ignored?: true
}

const points = z.array(text).max(100)
export const conclusionBody = z.object({
  conclusions: points.default([]),
  disagreements: points.default([]),
  unverified: points.default([]),
  nextSteps: points.default([]),
  messageIds: z.array(z.int()).max(100).default([]),
  taskIds: z.array(id).max(100).default([]),
})

export interface Conclusion {
  id: string
  groupId: string
  agentId: string
  body: z.infer<typeof conclusionBody>
  createdAt: number
}

export interface Tokens {
  /** Includes the cached share. */
  inputTokens: number
  cachedInputTokens: number
  outputTokens: number
  coverage: 'complete' | 'partial' | 'none'
}

/** In the currency of the prices. */
export interface Cost {
  amount: number
  /** Some calls were not metered, or are of a model with no price, so it is at least this. */
  partial: boolean
}

export interface Usage extends Tokens {
  /** Null while no model that was used has a price. */
  cost: Cost | null
}

export interface MemberUsage extends Tokens {
  agentId: string
  modelCalls: number
  meteredCalls: number
  toolCalls: number
  runMs: number
  models: (Tokens & { model: string; cost: number | null })[]
}

export interface GroupUsage extends Usage {
  members: MemberUsage[]
  /** Tokens per member and hour, over the latest hours with any use. */
  series: { agentId: string; hour: number; tokens: number }[]
}

/** Per million tokens, in whatever currency the human thinks in. */
const price = z.strictObject({ input: z.number().min(0), cachedInput: z.number().min(0), output: z.number().min(0) })
export type Price = z.infer<typeof price>

const group = z.strictObject({ groupId: id })
const task = z.strictObject({ taskId: id })
const message = z.strictObject({ messageId: z.int() })

export const progressActions = {
  'task.list': read<{ tasks: Task[] }>()("List a group's tasks, last touched first.", group, [
    'progress',
    'dispatches',
    'work',
  ]),
  'task.create': change<Task>()('Make a task of a message.', message),
  'task.update': change()(
    'Edit a task.',
    task.extend({ title: title.optional(), description: text.optional(), ownerId: id.optional() }),
  ),
  'task.move': change()(
    'Continue, accept, shelve, restore or delete a task. Only continuing starts a model.',
    task.extend({ move: z.enum(['continue', 'accept', 'shelve', 'restore', 'delete']) }),
  ),
  'group.artifacts': read<{ artifacts: Artifact[]; total: number; blindSpots: Phrase[] }>()(
    "List a group's artifacts, newest first.",
    group.extend({ query: query.optional(), before: z.int().optional(), limit: z.int().min(1).max(2000).default(100) }),
    ['progress'],
  ),
  'run.changes': read<{ artifacts: Artifact[]; undo: UndoState }>()(
    'List the files that one run changed. `artifact.preview` gives each change.',
    z.strictObject({ dispatchId: id }),
    ['progress'],
  ),
  'artifact.preview': read<Preview>()(
    "Read an artifact's content as it was then.",
    z.strictObject({ artifactId: z.int() }),
    [],
  ),
  'artifact.collect': change()('Keep a message as an artifact.', message),
  'conclusion.list': read<{ conclusions: Conclusion[] }>()('List conclusions, newest first.', group, ['progress']),
  'group.summarise': change()('Dispatch the lead to record conclusions.', group),
  'group.usage': read<GroupUsage>()("Total a group's tokens and cost.", group, ['usage', 'settings'], ANYONE),
  'agent.usage': read<{ agents: (Tokens & { agentId: string })[] }>()(
    "Total each agent's tokens across chats and groups.",
    nothing,
    ['usage'],
  ),
  'price.list': read<{ prices: Record<string, Price> }>()('List prices by "provider/model".', nothing, ['settings']),
  'price.set': change()(
    "Set or clear a model's price per million tokens.",
    z.strictObject({ model: id, price: price.nullable() }),
  ),
}
