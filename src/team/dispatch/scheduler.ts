import { isDeepStrictEqual } from 'node:util'
import { phraseOf, STORE_RETRY_MS } from '../../contract/errors.ts'
import type { Wait } from '../../contract/groups.ts'
import { alone } from '../base/alone.ts'
import { claimFor } from './claims.ts'
import { holdOf } from './holds.ts'
import { blockersOf, pick, type Claim } from './pick.ts'
import { commitEnd, settleDispatch } from './settle.ts'
import { callsModel, openDispatches, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'

/** Keeps track of who holds what, and starts whatever `pick` allows after each change. Nothing polls. */
export class Scheduler {
  private readonly team: Team
  private readonly startDispatch: (dispatch: DispatchRow, claim: Claim) => void
  private readonly holding = new Map<string, Claim>()
  /** Turns that aren't dispatches, such as a private chat's, and so wait in memory. */
  private readonly waiters = new Map<string, { claim: Claim; admit(): void }>()
  private waits = new Map<string, Wait>()
  private served: string[] = []
  private due = false
  private started = false

  constructor(team: Team, startDispatch: (dispatch: DispatchRow, claim: Claim) => void) {
    this.team = team
    this.startDispatch = startDispatch
  }

  /** Nothing starts before this, so that start-up can settle what was open. */
  start(): void {
    this.started = true
    this.team.db.onCommit(({ changes }) => {
      if (changes.some(({ topic }) => topic === 'dispatches' || topic === 'groups' || topic === 'agents')) this.wake()
    })
    this.wake()
  }

  /** What a turn waits for: to start, to have its slot back, or for a delegate of its own to start. */
  waitOf(id: string): Wait | null {
    const child = this.waiters.values().find(({ claim }) => claim.callerId === id)?.claim.id
    return this.waits.get(id) ?? this.waits.get(`${id}:slot`) ?? this.waits.get(child ?? id) ?? null
  }

  blockersOf(claim: Claim): Claim[] {
    return blockersOf(claim, [...this.holding.values()])
  }

  /** Whether a turn can't end before a call of its own has got what it waits for. */
  isWaitingOnCall(id: string): boolean {
    return this.waiters.values().some(({ claim }) => claim.callerId === id)
  }

  /** Takes the claim at once. The caller has seen that nothing blocks it. */
  hold(claim: Claim): void {
    this.holding.set(claim.id, claim)
  }

  /** Resolves once the claim is held. */
  acquire(claim: Claim, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const abort = (): void => {
        this.waiters.delete(claim.id)
        this.wake()
        reject(signal.reason)
      }
      signal.addEventListener('abort', abort, { once: true })
      const admit = (): void => {
        signal.removeEventListener('abort', abort)
        this.waiters.delete(claim.id)
        resolve()
      }
      this.waiters.set(claim.id, { claim, admit })
      this.wake()
    })
  }

  /** Lets a waiter through with nothing of its own, because another claim already covers it. */
  waive(id: string): void {
    this.waiters.get(id)?.admit()
  }

  release(id: string): void {
    if ([id, `${id}:slot`].filter((key) => this.holding.delete(key)).length > 0) this.wake()
  }

  /** Frees a run's slot while it waits for the human or its provider. */
  lendSlot(id: string): void {
    const claim = this.holding.get(id)
    if (claim?.slot) this.holding.set(id, { ...claim, slot: false, lent: true })
    this.holding.delete(`${id}:slot`)
    this.wake()
  }

  lacksSlot(id: string): boolean {
    return this.holding.get(id)?.lent === true && !this.holding.has(`${id}:slot`)
  }

  async regainSlot(id: string, signal: AbortSignal): Promise<void> {
    const claim = this.holding.get(id)
    if (!claim || !this.lacksSlot(id)) return
    const { agentId, group, place } = claim
    await this.acquire({ id: `${id}:slot`, agentId, group, place, exclusive: [], slot: true, workspace: null }, signal)
  }

  wake(): void {
    if (this.due || !this.started) return
    this.due = true
    const retry = (error: unknown): void => {
      this.team.report(error)
      this.team.clock.after(STORE_RETRY_MS, () => this.wake())
    }
    this.team.background(
      Promise.resolve()
        .then(() => this.tick())
        .catch(retry),
    )
  }

  private tick(): void {
    this.due = false
    const { team } = this
    if (team.closing.aborted) return
    team.db.flush()
    const queued = team.db.look(() => this.readyToStart())
    // Jobs go first, so that a result is checked before another writer gets its workspace.
    const waiting = [
      ...queued.filter(({ dispatch }) => !callsModel(dispatch)),
      ...this.waiters.values(),
      ...queued.filter(({ dispatch }) => callsModel(dispatch)),
    ].map(({ claim }) => claim)
    const { start, waits } = pick(waiting, [...this.holding.values()], team.config.maxConcurrentMembers, this.served)
    for (const claim of start) {
      const dispatch = queued.find((each) => each.claim === claim)?.dispatch
      if (!dispatch) this.waiters.get(claim.id)?.admit()
      else if (this.failingAlone(dispatch, () => this.startDispatch(dispatch, claim)) === null) continue
      this.holding.set(claim.id, claim)
      const groupId = claim.group?.id
      if (groupId) this.served = [...this.served.filter((id) => id !== groupId), groupId]
    }
    if (this.holding.size === 0 && waiting.length === 0) team.db.dropKeptRows()
    if (isDeepStrictEqual(waits, this.waits)) return
    this.waits = waits
    team.db.changed('activity')
  }

  private readyToStart(): { dispatch: DispatchRow; claim: Claim }[] {
    const { team } = this
    return openDispatches(team).flatMap((dispatch) => {
      if (dispatch.state !== 'queued' || this.holding.has(dispatch.id)) return []
      const claim = this.failingAlone(dispatch, () => (holdOf(team, dispatch) ? null : claimFor(team, dispatch)))
      return claim ? { dispatch, claim } : []
    })
  }

  /** A dispatch that can't be started fails, and holds up no other. That gives null. */
  private failingAlone<Value>({ id }: DispatchRow, body: () => Value): Value | null | undefined {
    const { team } = this
    return alone(team, body, (error) => {
      commitEnd(team, id, () => settleDispatch(team, id, { outcome: { state: 'failed', reason: phraseOf(error) } }))
      return null
    })
  }
}
