import type { Fault } from '../../contract/faults.ts'
import type { FileDiff, LoggedEvent, TurnEnd } from '../../host/port.ts'
import { headline } from '../../text/clip.ts'
import { readModelText } from '../../text/model-text.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { isReadingTool } from '../sessions/policy.ts'

/** These change the one file that they name, and leave nothing running. */
const FILE_TOOLS = new Set(['write', 'edit', 'str_replace_editor'])

/** A remark on the way to a call is a sentence or two. In bytes, since a Chinese character says as much as three letters. */
const NARRATION_BYTES = 280
/** These put down what the model already knows, so what it writes beside them is no remark on what it is about to do. */
const RECORDING_TOOL = /^cohort_(memory|notes|progress)$/

export interface ToolCall {
  name: string
  arguments: string
  /** The path that a file tool names. */
  file: string | null
  outcome: 'running' | 'ok' | 'error' | 'unknown'
  output: string
  diffs: FileDiff[]
}

/** One response of a model, with the calls that it made. */
export class Reply {
  readonly text: string
  readonly hasWrittenCall: boolean
  readonly calls: ToolCall[] = []

  constructor(raw: string) {
    const { words, hasWrittenCall } = readModelText(raw)
    this.text = words
    this.hasWrittenCall = hasWrittenCall
  }

  /** Whether its text is more than narration. */
  get isAnswer(): boolean {
    const leadsToCall = this.hasWrittenCall || this.calls.some(({ name }) => !RECORDING_TOOL.test(name))
    return Buffer.byteLength(this.text) > (leadsToCall ? NARRATION_BYTES : 0)
  }
}

/** What happened in a turn. Built from the same events whether they come live or from the log after a crash. */
export class TurnRecord {
  readonly replies: Reply[] = []
  end: TurnEnd | null = null
  /** What it fails of, if that is its provider's fault. The log doesn't name the provider. */
  fault: Fault | null = null
  readonly calls = new Map<string, ToolCall>()

  apply(event: LoggedEvent): void {
    if (event.type === 'reply') this.replies.push(new Reply(event.text))
    else if (event.type === 'turn-ended') this.end = event.end
    else if (event.type === 'tool-started') {
      const { callId, name, arguments: input } = event
      const file = FILE_TOOLS.has(name) ? pathIn(event) : null
      const call: ToolCall = { name, arguments: input, file, outcome: 'running', output: '', diffs: [] }
      this.calls.set(callId, call)
      this.replies.at(-1)?.calls.push(call)
    } else {
      const { callId, outcome, output, diffs } = event
      Object.assign(this.calls.get(callId) ?? {}, { outcome, output, diffs })
    }
  }

  /** The text of the latest reply. */
  get reply(): string {
    return this.replies.at(-1)?.text ?? ''
  }

  /** All that it said, without the narration on the way. */
  get answer(): string {
    const earlier = this.replies.filter(({ isAnswer }) => isAnswer).map(({ text }) => text)
    return paragraphs([...new Set([...earlier, this.reply])])
  }

  get effects(): ToolCall[] {
    return [...this.calls.values()].filter(({ name }) => mayHaveEffects(name))
  }

  /** The files that it tried to write, if every such try failed. */
  get unwritten(): string[] {
    const tries = this.effects.filter((call) => call.file !== null && argumentsOf(call).command !== 'view')
    if (tries.some(({ outcome }) => outcome !== 'error')) return []
    return [...new Set(tries.flatMap(({ file }) => file ?? []))]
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

/** None, if what the model sent is no JSON object. */
export function argumentsOf(call: Pick<ToolCall, 'arguments'>): Record<string, unknown> {
  try {
    return { ...(JSON.parse(call.arguments) as object) }
  } catch {
    return {}
  }
}

function pathIn(call: Pick<ToolCall, 'arguments'>): string | null {
  const { file_path: filePath, path } = argumentsOf(call)
  const named = filePath ?? path
  return typeof named === 'string' ? named : null
}
