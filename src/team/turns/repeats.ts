// Tells a model that goes round in circles from one that works for long, or waits.
import { hash } from 'node:crypto'
import { argumentsOf, type ToolCall } from '../dispatch/record.ts'
import { SHELL_TOOLS } from '../sessions/policy.ts'

const REPEATS_MAX = 4
/** To wait and look again is how a build or a server is watched, and each round takes its time. */
const WAITING_REPEATS_MAX = 100
const WAITING_COMMAND = /\b(?:sleep|wait|watch)\b|\btimeout \/t\b/i

/** Counts calls that bring nothing new. One new call or result starts the count again, so a cycle of any length shows. */
export class Repeats {
  private readonly seen = new Set<string>()
  private readonly counts = new Map<string, number>()
  private isWaiting = false

  /** Takes the calls of one reply. Gives how many more rounds of the same are allowed. */
  add(calls: ToolCall[]): number {
    const rounds = new Set(calls.map((call) => hash('sha256', `${keyOf(call)}\n${call.output}`)))
    if (rounds.isSubsetOf(this.seen)) {
      for (const round of rounds) this.counts.set(round, (this.counts.get(round) ?? 0) + 1)
    } else {
      for (const round of rounds) this.seen.add(round)
      this.counts.clear()
      this.isWaiting = false
    }
    this.isWaiting ||= calls.some(waits)
    const most = Math.max(0, ...rounds.values().map((round) => this.counts.get(round) ?? 0))
    return (this.isWaiting ? WAITING_REPEATS_MAX : REPEATS_MAX) - most
  }
}

/** Equal for calls that do the same, however their arguments are ordered or a command is captioned. */
export function keyOf(call: ToolCall): string {
  const given = Object.entries(argumentsOf(call)).filter(
    ([key]) => key !== 'description' || !SHELL_TOOLS.includes(call.name),
  )
  return `${call.name} ${JSON.stringify(given.toSorted(([a], [b]) => a.localeCompare(b)))}`
}

function waits(call: ToolCall): boolean {
  const { command, wait } = argumentsOf(call)
  const isWaitingCommand = typeof command === 'string' && WAITING_COMMAND.test(command)
  return call.outcome === 'ok' && (wait === true || isWaitingCommand || /wait|sleep/i.test(call.name))
}
