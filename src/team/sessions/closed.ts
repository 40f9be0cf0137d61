import type { Hooks } from '../../host/port.ts'
import { SESSION_PREFIX } from './store.ts'

/** The hooks while Cohort is loaded but can't use its data: none of its sessions runs, since none would have its guards. */
export function refusingHooks(cause: Error): Hooks {
  const refuse = (): never => {
    throw cause
  }
  return {
    attach: (sessionId, parent) =>
      [sessionId, parent?.id].some((id) => id?.startsWith(SESSION_PREFIX)) ? refuse() : [],
    boundsOf: () => null,
    onEvent() {},
    reviser: () => (text) => text,
    successorOf: async () => null,
    beforeStep: refuse,
    beforeEnd: refuse,
    beforeRetry: refuse,
    planRequest: refuse,
    beforeRequest: refuse,
    onModelCall: refuse,
    onProviderDown: refuse,
    aroundApproval: (_sessionId, ask) => ask(),
    aroundTool: refuse,
    readDocument: refuse,
  }
}
