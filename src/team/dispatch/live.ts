import type { LiveCall, LivePhase, LiveRun } from '../../contract/events.ts'
import type { Phrase } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { argumentsOf, type ToolCall } from './record.ts'
import type { Team } from './team.ts'
import type { Turn } from './turn.ts'

/** Tokens arrive faster than anyone reads. */
const FRAME_MS = 50
const THINKING_CHARACTERS = 160
const CALLS_SHOWN = 5
const SUBJECT_CHARACTERS = 160

interface Shown {
  phase: LivePhase
  trouble: Phrase | null
  text: string
  thinking: string
}

const BLANK: Shown = { phase: 'waiting', trouble: null, text: '', thinking: '' }

/** Tells listeners what running members are doing, as deltas. Nothing here is stored. */
export class LiveBoard {
  private readonly team: Team
  private readonly listeners = new Set<(run: LiveRun) => void>()
  private readonly shown = new WeakMap<Turn, Shown>()
  private readonly sent = new WeakMap<Turn, string>()
  private readonly dirty = new Set<Turn>()

  constructor(team: Team) {
    this.team = team
  }

  subscribe(listener: (run: LiveRun) => void): () => void {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  runsOf(groupId: string): LiveRun[] {
    return [...this.team.runs.values()]
      .filter((turn) => turn.groupId === groupId)
      .flatMap((turn) => toLiveRun(turn, this.of(turn), 0) ?? [])
  }

  /** What has streamed of the turn's latest reply. */
  textOf(turn: Turn): string {
    return this.of(turn).text
  }

  troubleOf(turn: Turn): Phrase | null {
    return this.of(turn).trouble
  }

  /** A session's own page shows this too, and gets no live text. */
  showTrouble(turn: Turn, trouble: Phrase | null): void {
    if (trouble === this.troubleOf(turn)) return
    this.show(turn, { trouble })
    this.team.announceActivity()
  }

  /** A new request has left, so the last reply gives way. */
  clear(turn: Turn): void {
    this.show(turn, { ...BLANK, trouble: this.of(turn).trouble })
  }

  append(turn: Turn, kind: 'text' | 'thinking', delta: string): void {
    this.show(turn, { [kind]: this.of(turn)[kind] + delta, phase: kind === 'text' ? 'replying' : 'thinking' })
  }

  show(turn: Turn, change: Partial<Shown> = {}): void {
    this.shown.set(turn, { ...this.of(turn), ...change })
    if (turn.dispatchId === null || this.listeners.size === 0) return
    if (this.dirty.size === 0) this.team.clock.after(FRAME_MS, () => this.flush())
    this.dirty.add(turn)
  }

  private of(turn: Turn): Shown {
    return this.shown.get(turn) ?? BLANK
  }

  private flush(): void {
    for (const turn of this.dirty) {
      const known = this.sent.get(turn) ?? ''
      const shown = this.of(turn)
      const run = toLiveRun(turn, shown, shown.text.startsWith(known) ? known.length : 0)
      this.sent.set(turn, shown.text)
      if (run) for (const listener of this.listeners) listener(run)
    }
    this.dirty.clear()
  }
}

function toLiveRun(
  { dispatchId, groupId, agentId, record }: Turn,
  { phase, trouble, thinking, text }: Shown,
  offset: number,
): LiveRun | null {
  if (dispatchId === null || groupId === null || agentId === null) return null
  const calls = [...record.calls.values()]
  const tools = calls.filter((call) => call.outcome === 'running').map((call) => call.name)
  return {
    dispatchId,
    groupId,
    agentId,
    phase,
    trouble,
    thinking: thinking.slice(-THINKING_CHARACTERS),
    tools,
    calls: calls.slice(-CALLS_SHOWN).map((call) => toLiveCall(call, calls.lastIndexOf(call) + 1)),
    offset,
    text: text.slice(offset),
  }
}

function toLiveCall(call: ToolCall, number: number): LiveCall {
  const subject = headline(call.file ?? subjectIn(argumentsOf(call)), SUBJECT_CHARACTERS)
  return { number, tool: call.name, outcome: call.outcome, subject }
}

function subjectIn({ command, pattern, query, url, file_path: filePath, path }: Record<string, unknown>): string {
  return [command, pattern, query, url, filePath, path].find((value) => typeof value === 'string') ?? ''
}
