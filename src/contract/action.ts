import type * as z from 'zod'
import type { Topic } from './events.ts'

/** Who is calling. The door establishes it; it never comes from arguments. */
export type Actor =
  | { kind: 'human' }
  /** Another plugin. A `channel`, such as a chat bridge, speaks for the human. */
  | { kind: 'plugin'; name: string; channel: boolean }
  /** An agent, through one of Cohort's tools in that session. */
  | { kind: 'member'; sessionId: string }
  /** A model outside Cohort's working sessions. A control chat is confined to its `groupId`. */
  | {
      kind: 'relay'
      via: 'control-chat' | 'session' | 'mcp'
      groupId?: string
      /** What the model itself is held to, if anything. */
      permission?: string
      /** The human has agreed to this call. */
      consented?: boolean
    }

/** `channel` admits only plugins that speak for the human; `plugin` admits every plugin. */
export type Caller = Actor['kind'] | 'channel'

export const ANYONE = ['human', 'plugin', 'relay'] as const
export const HUMAN_OR_CHANNEL = ['human', 'channel'] as const

export interface ActionSpec<Schema extends z.ZodType = z.ZodType, Value = unknown> {
  readonly summary: string
  readonly input: Schema
  readonly callers: readonly Caller[]
  /** Carries the answer's type; never set. */
  readonly value?: Value
}

export interface ReadSpec<Schema extends z.ZodType = z.ZodType, Value = unknown> extends ActionSpec<Schema, Value> {
  /** The topics whose events outdate the answer. */
  readonly watches: readonly Topic[]
}

/** Declares an action that changes something. Only the human may call it unless `callers` says otherwise. */
export function change<Value = null>() {
  return <Schema extends z.ZodType>(
    summary: string,
    input: Schema,
    callers: readonly Caller[] = ['human'],
  ): ActionSpec<Schema, Value> => ({ summary, input, callers })
}

/** Declares an action that only looks. */
export function read<Value>() {
  return <Schema extends z.ZodType>(
    summary: string,
    input: Schema,
    watches: readonly Topic[],
    callers: readonly Caller[] = ['human', 'plugin'],
  ): ReadSpec<Schema, Value> => ({ summary, input, watches, callers })
}
