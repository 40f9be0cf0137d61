import type { LivePhase } from '../../contract/events.ts'
import type { ModelRef } from '../../contract/fields.ts'
import type { FileDiff, LoggedEvent, TurnEnd } from '../../host/port.ts'
import { headline } from '../../text/clip.ts'
import { isReadingTool } from '../sessions/policy.ts'
import type { Outcome } from './store.ts'
import type { RunSnapshots } from './snapshots.ts'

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

interface Owner {
  agentId: string | null
  /** The group whose Stop reaches it. */
  groupId: string | null
  dispatchId?: string
}

/** One turn in flight. */
export class Turn {
  /** Also the id of its claim and, if Cohort started it, of its delivery. */
  readonly id: string
  readonly agentId: string | null
  readonly groupId: string | null
  readonly dispatchId: string | null
  readonly record = new TurnRecord()
  /** Aborted when the turn is told to end early. */
  readonly abort = new AbortController()
  /** Aborted when the host's turn is over, and nothing more may be delivered into it. */
  readonly over = new AbortController()
  /** Resolves once the first request has left, or none ever will. */
  readonly requested = Promise.withResolvers<void>()
  readonly ended = Promise.withResolvers<void>()
  /** Resolves when nothing of it runs any more, though its end may not be stored yet. */
  readonly exited = Promise.withResolvers<void>()
  /** Resolves when everything about the turn is stored and released. */
  readonly settled = Promise.withResolvers<void>()
  /** Dispatches that were sent into this turn with Send now. */
  readonly steered = new Set<string>()
  sessionId: string | null = null
  /** The newest group message in its delivery. */
  seenMessageId = 0
  /** It holds what it needs, and has passed the checks that are made once per turn. */
  admitted = false
  verdict: Outcome | null = null
  /** A tool has said the last word. */
  concluded = false
  inspectOnly = false
  beganAsReader = false
  /** What its delivery is about, for recalling memories. */
  topic = ''
  /** The orders to repeat if compaction takes them away in mid-turn. */
  orders = ''
  /** Its own, as opposed to a caller's that it shares. */
  snapshots: RunSnapshots | null = null
  fallback: ModelRef | null = null
  /** The latest run of refused calls. */
  failedCalls: { key: string; count: number } | null = null
  /** How often each status answer was given. */
  readonly statusReads = new Map<string, number>()
  repair: 'unneeded' | 'needed' | 'tried' = 'unneeded'
  /** Set while its time limit counts. */
  timer: { pause(): void; resume(): void } | null = null
  phase: LivePhase = 'waiting'
  text = ''
  thinking = ''

  constructor(id: string, owner: Owner) {
    this.id = id
    this.agentId = owner.agentId
    this.groupId = owner.groupId
    this.dispatchId = owner.dispatchId ?? null
  }
}
