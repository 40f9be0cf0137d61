import type { FileDiff, LoggedEvent, TurnEnd } from '../port.ts'
import type { Block, Failure, LogEvent } from './types.ts'

/** Error codes of a call that was cut off after it had started. */
const OUTCOME_UNKNOWN = new Set(['ABORTED', 'TOOL_TIMEOUT', 'TOOL_OUTCOME_UNKNOWN'])
/** A nested call's result has no error code. */
const CUT_OFF = /\b(?:aborted|timed out)\b/i

interface Call {
  name: string
  arguments: string
}

/** Turns one session's log into the port's events, the same live and cold. */
export class LogReader {
  private readonly calls = new Map<string, Call>()

  /** A call of the present turn. */
  callOf(callId: string | undefined): Call | undefined {
    return this.calls.get(callId ?? '')
  }

  read(event: LogEvent): LoggedEvent | null {
    switch (event.type) {
      case 'assistant/message':
        return { type: 'reply', text: textOf(event.data.message.content) }
      case 'tool/call':
        return this.started(event.data.callId, event.data)
      case 'tool/code-dispatch-start':
      case 'tool/ptc-dispatch-start':
        return this.started(event.data.subCallId, {
          name: event.data.name,
          arguments: JSON.stringify(event.data.arguments),
        })
      case 'tool/result': {
        const { message, error, meta } = event.data
        const result = message.role === 'tool' ? message : message.content[0]
        const outcome = OUTCOME_UNKNOWN.has(error?.code ?? '') ? 'unknown' : result?.isError ? 'error' : 'ok'
        const diffs = (meta?.diffs ?? []).map(({ path, oldText, newText }) => ({
          path,
          before: oldText,
          after: newText,
        }))
        return this.ended(message.source.callId ?? '', outcome, textOf(result?.content), diffs)
      }
      case 'tool/code-dispatch':
      case 'tool/ptc-dispatch': {
        const { subCallId, isError, content } = event.data
        return this.ended(
          subCallId,
          isError ? (CUT_OFF.test(textOf(content)) ? 'unknown' : 'error') : 'ok',
          textOf(content),
          [],
        )
      }
      case 'turn/end':
        this.calls.clear()
        return { type: 'turn-ended', end: toTurnEnd(event.data.reason) }
      default:
        return null
    }
  }

  private started(callId: string, { name, arguments: input }: Call): LoggedEvent {
    this.calls.set(callId, { name, arguments: input })
    return { type: 'tool-started', callId, name, arguments: input }
  }

  private ended(callId: string, outcome: 'ok' | 'error' | 'unknown', output: string, diffs: FileDiff[]): LoggedEvent {
    const call = this.calls.get(callId)
    return {
      type: 'tool-ended',
      callId,
      outcome,
      output,
      diffs: outcome === 'ok' && diffs.length === 0 && call ? diffsFromCall(call) : diffs,
    }
  }
}

/** The turn that took up a message, or null if none did. */
export function turnOf(events: LogEvent[], messageId: string): LoggedEvent[] | null {
  const taken = events.findLastIndex((event) => event.type === 'user/message' && event.data.id === messageId)
  if (taken < 0) return null
  const end = events.findIndex((event, index) => index > taken && event.type === 'turn/end')
  const reader = new LogReader()
  return events.slice(taken, end < 0 ? undefined : end + 1).flatMap((event) => reader.read(event) ?? [])
}

export function textOf(blocks: Block[] = []): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('')
}

export function argumentsOf(call: Call): Record<string, unknown> {
  try {
    return { ...(JSON.parse(call.arguments) as object) }
  } catch {
    return {}
  }
}

/** DSH logs no diff for a new file or a nested call. */
function diffsFromCall(call: Call): FileDiff[] {
  if (call.name !== 'write' && call.name !== 'edit') return []
  const { file_path: path, content, old_string: before, new_string: after = content } = argumentsOf(call)
  return typeof path === 'string' && typeof after === 'string'
    ? [{ path, before: typeof before === 'string' ? before : null, after }]
    : []
}

function toTurnEnd({ kind, error }: { kind: string; error?: Failure }): TurnEnd {
  if (kind === 'completed' || kind === 'aborted' || kind === 'blocked' || kind === 'interrupted') return { kind }
  if (kind === 'max-tokens') return { kind: 'output-limit' }
  return {
    kind: 'error',
    message: error?.message ?? `The turn ended as "${kind}".`,
    contextFull: error?.code === 'CONTEXT_WINDOW_EXCEEDED',
  }
}
