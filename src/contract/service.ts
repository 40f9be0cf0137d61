// The published declarations: what another plugin finds at `ctx.cohort`.
import type {} from '@deepseek-ai/cordis'
import type { Change } from './events.ts'
import type { CallAction } from './index.ts'

export type { ErrorCode } from './errors.ts'
export type { Change } from './events.ts'
export type { ActionName, Input, Value } from './index.ts'

export interface CohortClient {
  /** Runs an action. A refusal rejects with an error whose `code` is an `ErrorCode`. */
  call: CallAction
  /** The group's control chat, made on first use. */
  conversation(request: { groupId: string; requestId?: string }): Promise<{ id: string; sessionId: string }>
  /** Calls `listener` after each commit, until the returned function is called. */
  onChange(listener: (changes: Change[]) => void): () => void
}

export interface CohortService extends CohortClient {
  /** A client whose messages carry `name`. A `channel` to the human may also answer questions and accept work. */
  as(plugin: { name: string; channel?: boolean }): CohortClient
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    cohort: CohortService
  }
}
