import type { LiveRun } from '../../contract/events.ts'
import type { Team } from '../team.ts'
import type { Turn } from './turn.ts'

/** Tokens arrive faster than anyone reads. */
const FRAME_MS = 50
const THINKING_CHARACTERS = 160

/** Tells listeners what running members are doing, as deltas. Nothing here is stored. */
export class LiveBoard {
  private readonly team: Team
  private readonly listeners = new Set<(run: LiveRun) => void>()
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
      .flatMap((turn) => toLiveRun(turn, 0) ?? [])
  }

  touch(turn: Turn): void {
    if (turn.dispatchId === null || this.listeners.size === 0) return
    if (this.dirty.size === 0) this.team.clock.after(FRAME_MS, () => this.flush())
    this.dirty.add(turn)
  }

  private flush(): void {
    for (const turn of this.dirty) {
      const known = this.sent.get(turn) ?? ''
      const run = toLiveRun(turn, turn.text.startsWith(known) ? known.length : 0)
      this.sent.set(turn, turn.text)
      if (run) for (const listener of this.listeners) listener(run)
    }
    this.dirty.clear()
  }
}

function toLiveRun(
  { dispatchId, groupId, agentId, phase, thinking, text, record }: Turn,
  offset: number,
): LiveRun | null {
  if (dispatchId === null || groupId === null || agentId === null) return null
  const tools = [...record.calls.values()].filter((call) => call.outcome === 'running').map((call) => call.name)
  return {
    dispatchId,
    groupId,
    agentId,
    phase,
    thinking: thinking.slice(-THINKING_CHARACTERS),
    tools,
    offset,
    text: text.slice(offset),
  }
}
