import type * as z from 'zod'
import type { Topic } from './events.ts'

/** Who is calling. The door establishes it; it never comes from arguments. */
export type Actor =
  | { kind: 'human' }
  /** Another plugin. A `channel`, such as a chat bridge, speaks for the human. */
  | { kind: 'plugin'; name: string; channel: boolean }
  /** A model outside Cohort's working sessions. A control chat is confined to its `groupId`. */
  | { kind: 'relay'; via: 'control-chat' | 'session' | 'mcp'; groupId?: string }
  /** A model in one of an agent's sessions, with the dispatch that its turn serves, if any. */
  | { kind: 'agent'; agentId: string; sessionId: string; dispatchId: string | null }
  /** Cohort itself: the runner, start-up and routines. */
  | { kind: 'system' }

/** `channel` admits only plugins that speak for the human; `plugin` admits every plugin. */
export type Caller = Actor['kind'] | 'channel'

export interface ActionSpec<Schema extends z.ZodType = z.ZodType, Value = unknown> {
  readonly summary: string
  readonly input: Schema
  readonly callers: readonly Caller[]
  /** Present on reads: the topics whose events outdate the answer. */
  readonly watches?: readonly Topic[]
  /** Carries the answer's type; never set. */
  readonly value?: Value
}

type Spec<Schema extends z.ZodType> = Pick<ActionSpec<Schema>, 'summary' | 'input'> & { callers?: readonly Caller[] }

/** Declares an action that changes something. Only the human may call it unless `callers` says otherwise. */
export function change<Value = null>() {
  return <Schema extends z.ZodType>(spec: Spec<Schema>): ActionSpec<Schema, Value> => ({ callers: ['human'], ...spec })
}

/** Declares an action that only looks. */
export function read<Value>() {
  return <Schema extends z.ZodType>(spec: Spec<Schema> & { watches: readonly Topic[] }): ActionSpec<Schema, Value> => ({
    callers: ['human', 'plugin'],
    ...spec,
  })
}
