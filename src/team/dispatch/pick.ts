import type { Wait } from '../../contract/groups.ts'
import { overlaps } from '../../paths/folders.ts'

/** What a turn needs in order to run. It takes all of it at once, and holds none while it waits. */
export interface Claim {
  id: string
  /** Whom to name to those who wait behind it. */
  agentId: string | null
  /** Things that one turn has at a time: above all, its agent. */
  exclusive: string[]
  slot: boolean
  /** Its work's, among the `limit` works of the group that may run at once. */
  place?: { groupId: string; workId: string; limit: number } | undefined
  /** It gave back its slot and its place while it waited for the human or its provider. */
  lent?: boolean
  group: { id: string; concurrency: number | null } | null
  /** A writer's real path. */
  workspace: string | null
  /** The replies left to its discussion, if it uses one. */
  allowance?: { id: string; left: number }
  /** The turn that called it, whose workspace it shares. */
  callerId?: string
}

export interface Picked {
  start: Claim[]
  waits: Map<string, Wait>
}

/**
 * Decides what starts now. `waiting` is oldest first. The group with the fewest runs goes next, and between equals
 * the one that was served longest ago; `served` lists group ids in the order in which they last started something.
 */
export function pick(
  waiting: readonly Claim[],
  holding: readonly Claim[],
  slots: number,
  served: readonly string[],
): Picked {
  const held = [...holding]
  const order = [...served]
  const start: Claim[] = []
  const waits = new Map<string, Wait>()
  const load = ({ group }: Claim): number => (group ? held.filter((other) => other.group?.id === group.id).length : -1)
  const turn = ({ group }: Claim): number => order.lastIndexOf(group?.id ?? '')

  // What is held only grows in this loop, so a claim that has to wait needs no second look.
  for (let candidates = [...waiting]; ;) {
    candidates = candidates.filter((claim) => {
      const wait = waitFor(claim, held, start, slots)
      if (wait) waits.set(claim.id, wait)
      return !wait
    })
    const [next, ...rest] = candidates.toSorted((a, b) => load(a) - load(b) || turn(a) - turn(b))
    if (!next) return { start, waits }
    start.push(next)
    held.push(next)
    if (next.group) order.push(next.group.id)
    candidates = candidates.filter((claim) => rest.includes(claim))
  }
}

/** The claims that hold what `claim` needs for itself. */
export function blockersOf(claim: Claim, held: readonly Claim[]): Claim[] {
  return held.filter((other) => sharesExclusive(claim, other) || sharesWorkspace(claim, other))
}

function waitFor(claim: Claim, held: readonly Claim[], started: readonly Claim[], slots: number): Wait | null {
  const { allowance, group } = claim
  if (allowance && started.filter((other) => other.allowance?.id === allowance.id).length >= allowance.left) {
    return { for: 'allowance' }
  }
  const [blocker] = blockersOf(claim, held)
  if (blocker) return { for: sharesExclusive(claim, blocker) ? 'agent' : 'workspace', agentId: blocker.agentId }
  if (lacksPlace(claim, held)) return { for: 'place' }
  if (!claim.slot) return null
  const taken = held.filter((other) => other.slot)
  const takenByGroup = taken.filter((other) => other.group?.id === group?.id)
  return taken.length >= slots || takenByGroup.length >= (group?.concurrency ?? slots) ? { for: 'slot' } : null
}

/** A work has a place for as long as a run or job of it is under way. */
function lacksPlace({ place }: Claim, held: readonly Claim[]): boolean {
  if (!place) return false
  const running = new Set(
    held.flatMap((other) => (other.place?.groupId === place.groupId && !other.lent ? other.place.workId : [])),
  )
  return !running.has(place.workId) && running.size >= place.limit
}

function sharesExclusive(claim: Claim, other: Claim): boolean {
  return claim.exclusive.some((key) => other.exclusive.includes(key))
}

function sharesWorkspace({ workspace, callerId }: Claim, other: Claim): boolean {
  return workspace !== null && other.workspace !== null && other.id !== callerId && overlaps(workspace, other.workspace)
}
