// Tells a command that follows a group when to look again.
import { EventEmitter, once } from 'node:events'
import { CohortError } from '../../contract/errors.ts'
import type { Frame, LiveRun } from '../../contract/events.ts'
import { needsHuman } from '../../contract/faults.ts'
import { isOpen, type Dispatch, type GroupStatus } from '../../contract/groups.ts'
import type { Remote } from './remote.ts'

const GONE = 'DSH stopped before this had finished. What you sent is stored, and "cohort inbox" says how it goes on.'

export class Changes extends EventEmitter<{ change: []; live: [LiveRun] }> {
  private count = 0
  private hasEnded = false

  /** It listens until `signal` aborts. */
  static async of(remote: Remote, groupId: string, signal: AbortSignal): Promise<Changes> {
    const changes = new Changes()
    void changes.read(await remote.frames(signal), groupId)
    return changes
  }

  /** Yields now, and again whenever something has changed since it last did. It ends when `signal` aborts. */
  async *each(signal: AbortSignal): AsyncIterable<void> {
    for (let seen = -1; !signal.aborted;) {
      if (this.hasEnded) throw new CohortError('unavailable', GONE)
      if (seen === this.count) await once(this, 'change', { signal }).catch(() => {})
      else {
        seen = this.count
        yield
      }
    }
  }

  private async read(frames: AsyncIterable<Frame>, groupId: string): Promise<void> {
    try {
      for await (const frame of frames) {
        if (frame.type === 'live' && frame.run.groupId === groupId) this.emit('live', frame.run)
        if (frame.type !== 'changes' || !frame.changes.some((each) => (each.groupId ?? groupId) === groupId)) continue
        this.count++
        this.emit('change')
      }
    } catch {
      // A broken stream and a closed one mean the same.
    }
    this.hasEnded = true
    this.emit('change')
  }
}

/** Whether any of `dispatches` can get further without the human. One that waits its turn can if anything in the group does. */
export function isMoving(dispatches: Dispatch[], status: GroupStatus): boolean {
  const asking = new Set(status.needs.flatMap((need) => (need.kind === 'prompt' ? [need.dispatchId] : [])))
  const goes = ({ id, state, wait }: Dispatch): boolean =>
    isOpen(state) && !asking.has(id) && (wait === null || (wait.for === 'provider' && !needsHuman(wait.fault)))
  const waitsItsTurn = ({ wait }: Dispatch): boolean =>
    ['slot', 'place', 'agent', 'workspace'].includes(wait?.for ?? '')
  return dispatches.some(goes) || (dispatches.some(waitsItsTurn) && (asking.size === 0 || status.dispatches.some(goes)))
}
