import type { FileDiff, LoggedEvent, TurnEnd } from '../../host/port.ts'
import { headline } from '../../text/clip.ts'
import { isReadingTool } from '../sessions/policy.ts'

/** These change the one file that they name, and leave nothing running. */
const FILE_TOOLS = new Set(['write', 'edit', 'str_replace_editor'])

export interface ToolCall {
  name: string
  arguments: string
  /** The path that a file tool names. */
  file: string | null
  outcome: 'running' | 'ok' | 'error' | 'unknown'
  diffs: FileDiff[]
}

/** What happened in a turn. Built from the same events whether they come live or from the log after a crash. */
export class TurnRecord {
  /** The text of the latest model reply. */
  reply = ''
  end: TurnEnd | null = null
  readonly calls = new Map<string, ToolCall>()

  apply(event: LoggedEvent): void {
    if (event.type === 'reply') this.reply = event.text
    else if (event.type === 'turn-ended') this.end = event.end
    else if (event.type === 'tool-started') {
      const { callId, name, arguments: input } = event
      const file = FILE_TOOLS.has(name) ? pathIn(input) : null
      this.calls.set(callId, { name, arguments: input, file, outcome: 'running', diffs: [] })
    } else Object.assign(this.calls.get(event.callId) ?? {}, { outcome: event.outcome, diffs: event.diffs })
  }

  get effects(): ToolCall[] {
    return [...this.calls.values()].filter(({ name }) => mayHaveEffects(name))
  }

  get unknownCalls(): string[] {
    return this.effects.filter(({ outcome }) => outcome === 'running' || outcome === 'unknown').map(describeCall)
  }

  get toolLog(): string[] {
    return [...this.calls.values()].slice(-40).map((call) => `${call.outcome}: ${describeCall(call)}`)
  }
}

/** Whether a call could change something. Cohort's own tools commit atomically, so they are never in doubt. */
export function mayHaveEffects(tool: string): boolean {
  return !isReadingTool(tool) && !tool.startsWith('cohort_')
}

/** Others read this, so a file tool's call is told without the file's text, which may be a secret. */
function describeCall({ name, arguments: input, file }: ToolCall): string {
  return `${name} ${headline(FILE_TOOLS.has(name) ? (file ?? '') : input, 300)}`
}

function pathIn(input: string): string | null {
  try {
    const { file_path: filePath, path } = JSON.parse(input) as Record<string, unknown>
    const named = filePath ?? path
    return typeof named === 'string' ? named : null
  } catch {
    return null
  }
}
