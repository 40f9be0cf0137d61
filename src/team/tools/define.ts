import * as z from 'zod'
import type { Actor } from '../../contract/action.ts'
import { invalid, refused } from '../../contract/errors.ts'
import type { CallAction } from '../../contract/index.ts'
import { parse } from '../../contract/parse.ts'
import { say } from '../../contract/phrase.ts'
import type { HostTool, ToolReply } from '../../host/port.ts'
import { agentOf } from '../agents/store.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import type { Turn } from '../dispatch/turn.ts'
import { postNotice } from '../groups/messages.ts'
import { forgive, type JsonSchema } from './forgive.ts'

/** The actor comes from the session that really made the call. */
export interface ToolCall {
  team: Team
  sessionId: string
  actor: Actor
  signal: AbortSignal
  /** Everything that a tool stores is an action of its member's. */
  act: CallAction
}

export interface Tool {
  name: string
  description: string
  parameters: JsonSchema
  run(call: ToolCall, input: unknown): Promise<ToolReply>
}

interface Definition<Schema extends z.ZodType> {
  name: string
  description: string
  input: Schema
  /** What the model is shown, where that is simpler than what is checked. */
  shown?: z.ZodType
  run(call: ToolCall, input: z.output<Schema>): ToolReply | string | Promise<ToolReply | string>
}

export function defineTool<Schema extends z.ZodType>({
  name,
  description,
  input,
  shown,
  run,
}: Definition<Schema>): Tool {
  const parameters = toJsonSchema(shown ?? input)
  return {
    name,
    description,
    parameters,
    async run(call, raw) {
      const forgiven = forgive(raw, parameters)
      if (typeof forgiven === 'string')
        throw invalid(
          `The arguments of ${name} are not valid JSON; they may be cut off. Send one complete, shorter JSON object.`,
        )
      const reply = await run(call, parse(input, forgiven, `The call of ${name}`))
      return typeof reply === 'string' ? { text: reply } : reply
    },
  }
}

export function toHostTool(team: Team, { run, ...tool }: Tool): HostTool {
  return {
    ...tool,
    async execute(sessionId, input, signal) {
      const turn = team.turns.get(sessionId)
      if (turn?.forcedOutcome) throw refused('This turn has been ended.')
      const actor: Actor = { kind: 'member', sessionId }
      const act = ((action, given, requestId) => team.act(actor, action, given, requestId)) as CallAction
      const reply = await run({ team, sessionId, actor, signal, act }, input)
      if (reply.endsTurn) turn?.conclude()
      return reply
    },
  }
}

/** Bounds and the like are left out: every byte here is sent with every request, and a refusal names them anyway. */
function toJsonSchema(schema: z.ZodType): JsonSchema {
  const unsaid = ['$schema', 'minLength', 'maxLength', 'minimum', 'maximum', 'minItems', 'maxItems', 'default']
  const text = JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), (key, value: unknown) =>
    unsaid.includes(key) ? undefined : value,
  )
  return JSON.parse(text) as JsonSchema
}

/** In which of its replies each turn was given each answer. */
const statusReads = new WeakMap<Turn, Map<string, Set<number>>>()

/** Answers a status read. Asking in another reply with nothing changed earns a warning, and in a third ends the turn. */
export function statusReply({ team, sessionId }: ToolCall, status: string): ToolReply {
  const turn = team.turns.get(sessionId)
  if (!turn) return { text: status }
  const given = statusReads.get(turn) ?? new Map<string, Set<number>>()
  const replies = (given.get(status) ?? new Set<number>()).add(turn.record.replies.length)
  statusReads.set(turn, given.set(status, replies))
  const reads = replies.size
  if (reads === 1) return { text: status }
  if (reads === 2)
    return {
      text: 'Nothing has changed. Do not poll: end your turn now. You are woken when there is something to decide.',
    }
  if (turn.groupId && turn.agentId) {
    const { name } = agentOf(team, turn.agentId)
    postNotice(
      team,
      dispatches.find(team, turn.dispatchId) ?? turn.groupId,
      say(`${name} kept reading the status, so its turn was ended.`, `${name} 反复读取状态，这一轮已被结束。`),
    )
  }
  return { text: 'Nothing has changed, so your turn was ended.', endsTurn: true }
}

export function required<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw invalid(`This op needs "${name}".`)
  return value
}
