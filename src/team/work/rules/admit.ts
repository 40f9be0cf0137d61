// Which of a group's queued works start now, and why the others don't.
import type { Predecessor } from './work.ts'

export interface Started {
  id: string
  /** It has worktrees, and so is in nobody's way. */
  isolated: boolean
  /** Nothing of it moves until the human acts. */
  parked: boolean
}

export interface Queued {
  id: string
  paused: boolean
  predecessor: Predecessor
}

/** `folder` is a turn that won't come until the human has dealt with a parked work in the same folder. */
export type Admission = 'starts' | 'paused' | 'predecessor' | 'abandoned' | 'turn' | 'folder'

/** A work that has started is never sent back, so one that the human has unparked is ahead of the whole queue. */
export function admit(started: readonly Started[], queue: readonly Queued[], limit: number): Map<string, Admission> {
  const inTheWay = started.filter(({ isolated, parked }) => !isolated || !parked)
  const isStuck = inTheWay.length >= limit && inTheWay.every(({ parked }) => parked)
  let room = limit - inTheWay.length
  const admission = ({ paused, predecessor }: Queued): Admission => {
    if (predecessor === 'abandoned') return 'abandoned'
    if (paused) return 'paused'
    if (predecessor === 'unfinished') return 'predecessor'
    if (room-- > 0) return 'starts'
    return isStuck ? 'folder' : 'turn'
  }
  return new Map(queue.map((work) => [work.id, admission(work)]))
}
