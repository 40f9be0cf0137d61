import type { Fault } from '../../contract/faults.ts'
import {
  isJob,
  isOpen,
  type Dispatch,
  type DispatchState,
  type EndState,
  type Group,
  type Sequel,
} from '../../contract/groups.ts'
import type { Phrase } from '../../contract/phrase.ts'
import type { HandIn } from '../../contract/work.ts'
import { Table } from '../../store/table.ts'
import type { Team } from './team.ts'

export interface Outcome {
  state: EndState
  reason: Phrase | null
  /** The human did this to the whole group, and needs no notice for each run. */
  quiet?: boolean
  fault?: Fault
  sequel?: Sequel
}

export interface DispatchRow extends Omit<
  Dispatch,
  'wait' | 'next' | 'found' | 'canContinue' | 'canRetry' | 'undo' | 'snapshotFailure'
> {
  /** How many hand-offs lie between the human's message and this. */
  depth: number
  /** The human has asked for just this: it uses no reply and ignores a pause. */
  free: boolean
  /** The dispatch that this one continues or resumes. */
  followsId: string | null
  /** The dispatch whose turn this one was sent into, with Send now. */
  joinedId: string | null
  taskId: string | null
  /** The assignment's attempt that it serves. */
  attempt: number | null
  /** The real path that it held as a writer. */
  workspace: string | null
  inspectOnly: boolean
  handIn: HandIn | null
  /** How it must end, decided while it ran. Stored first, so that a Stop survives a crash. */
  forcedOutcome: Outcome | null
  toolLog: string[]
}

export interface Discussion {
  id: string
  groupId: string
  allowance: number
  used: number
  /** The allowance whose end the human was last notified of. */
  announced: number
  interrupted: boolean
  /** By itself, as a work's can be. */
  paused: boolean
  /** Used since the human last let it go on. */
  tokens: number
  /** The work's budget whose end the human has been notified of since then, or 0. */
  announcedBudget: number
  /** The members that answer one after another, in order. Empty if they answer at once. */
  inTurn: string[]
}

export const dispatches = new Table<DispatchRow>({
  name: 'dispatches',
  hot: true,
  noun: 'dispatch',
  topic: 'dispatches',
  json: ['fault', 'handIn', 'forcedOutcome', 'reason', 'unknownCalls', 'toolLog'],
  flags: ['free', 'inspectOnly'],
})

export const discussions = new Table<Discussion>({
  name: 'discussions',
  hot: true,
  noun: 'discussion',
  topic: 'dispatches',
  json: ['inTurn'],
  flags: ['interrupted', 'paused'],
})

export function startDiscussion(team: Team, group: Group, inTurn: string[] = []): string {
  const id = team.newId('discussion')
  return discussions.insert(team, {
    id,
    groupId: group.id,
    allowance: group.replyAllowance,
    used: 0,
    announced: 0,
    interrupted: false,
    paused: false,
    tokens: 0,
    announcedBudget: 0,
    inTurn,
  }).id
}

/** The members of a discussion whose turn has yet to come. */
export function stillToAsk(team: Team, discussionId: string): string[] {
  const { inTurn } = discussions.get(team, discussionId)
  if (inTurn.length === 0) return []
  const latest = dispatches.first(team, "discussionId = ? AND kind = 'message' ORDER BY rowid DESC", discussionId)
  return inTurn.slice(inTurn.indexOf(latest?.agentId ?? '') + 1)
}

export function enqueue(
  team: Team,
  wanted: Pick<DispatchRow, 'groupId' | 'agentId' | 'discussionId' | 'kind'> & Partial<DispatchRow>,
): DispatchRow {
  return dispatches.insert(team, {
    id: team.newId('dispatch'),
    state: 'queued',
    sourceMessageId: null,
    depth: 0,
    free: false,
    followsId: null,
    joinedId: null,
    taskId: null,
    workId: null,
    assignmentId: null,
    attempt: null,
    sessionId: null,
    workspace: null,
    inspectOnly: false,
    handIn: null,
    forcedOutcome: null,
    reason: null,
    fault: null,
    unknownCalls: [],
    toolLog: [],
    modelCalls: 0,
    tokens: null,
    createdAt: team.clock.now(),
    startedAt: null,
    endedAt: null,
    ...wanted,
  })
}

export function isFollowedUp(team: Team, dispatchId: string): boolean {
  return dispatches.first(team, 'followsId = ?', dispatchId) !== undefined
}

export function followUp(team: Team, earlier: DispatchRow, kind: 'continue' | 'resume' | 'summary'): DispatchRow {
  const { groupId, agentId, discussionId, sourceMessageId, depth, taskId, id } = earlier
  return enqueue(team, { groupId, agentId, discussionId, sourceMessageId, depth, taskId, kind, followsId: id })
}

/** The only way that a dispatch changes state. A delivery that no turn took up may go back to the queue. */
export function moveDispatch(
  team: Team,
  dispatchId: string,
  state: DispatchState,
  patch: Partial<DispatchRow> = {},
): DispatchRow {
  const { state: from, kind } = dispatches.get(team, dispatchId)
  const legal =
    state === 'delivered'
      ? from === 'queued'
      : state === 'running'
        ? from === (isJob(kind) ? 'queued' : 'delivered')
        : isOpen(from)
  if (!legal) throw new Error(`The dispatch ${dispatchId} can't go from ${from} to ${state}.`)
  return dispatches.update(team, dispatchId, { ...patch, state, endedAt: isOpen(state) ? null : team.clock.now() })
}

/** Oldest first, in one group or in all. */
export function openDispatches(team: Team, groupId?: string): DispatchRow[] {
  // Left to itself, SQLite would walk the whole history to get this order.
  return groupId === undefined
    ? dispatches.often(team, "endedAt IS NULL AND groupId > '' ORDER BY +rowid")
    : dispatches.often(team, 'endedAt IS NULL AND groupId = ? ORDER BY +rowid', groupId)
}

export function unconfirmedDispatches(team: Team, groupId: string): DispatchRow[] {
  return dispatches.where(team, "groupId = ? AND unknownCalls <> '[]' ORDER BY +rowid", groupId)
}

export function spendReply(team: Team, discussionId: string, count: 1 | -1 = 1): Discussion {
  return discussions.update(team, discussionId, { used: discussions.get(team, discussionId).used + count })
}

export function chargeDispatch(
  team: Team,
  dispatchId: string | null,
  { calls = 0, tokens }: { calls?: number; tokens?: number },
): DispatchRow | undefined {
  const dispatch = dispatches.find(team, dispatchId)
  if (!dispatch) return undefined
  if (tokens) {
    const { id, tokens: earlier } = discussions.get(team, dispatch.discussionId)
    discussions.update(team, id, { tokens: earlier + tokens })
  }
  const patch = { modelCalls: dispatch.modelCalls + calls, tokens: tokens && (dispatch.tokens ?? 0) + tokens }
  return dispatches.update(team, dispatch.id, patch)
}

export function callsModel({ kind }: Pick<DispatchRow, 'kind'>): boolean {
  return !isJob(kind)
}

export function usesReply(dispatch: DispatchRow): boolean {
  return callsModel(dispatch) && !dispatch.free
}

export function interruptedDiscussions(team: Team, groupId: string): { id: string }[] {
  return discussions.where(team, 'groupId = ? AND interrupted', groupId)
}

/** Takes back a dispatch that hasn't started, as if it had never been queued. */
export function withdraw(team: Team, dispatchId: string): void {
  dispatches.remove(team, "id = ? AND state = 'queued'", dispatchId)
}

/** What a feature may change of its own dispatch. */
export function amendDispatch(
  team: Team,
  dispatchId: string,
  patch: Partial<
    Pick<
      DispatchRow,
      'agentId' | 'attempt' | 'sourceMessageId' | 'free' | 'workId' | 'discussionId' | 'handIn' | 'taskId'
    >
  >,
): void {
  dispatches.update(team, dispatchId, patch)
}

export function confirmEffects(team: Team, dispatchId: string): DispatchRow {
  return dispatches.update(team, dispatchId, { unknownCalls: [] })
}

export function clearInterruption(team: Team, discussionId: string): void {
  discussions.update(team, discussionId, { interrupted: false })
}

export function setPaused(team: Team, discussionId: string, paused: boolean): void {
  discussions.update(team, discussionId, { paused })
}

export function refillBudget(team: Team, discussionId: string): void {
  discussions.update(team, discussionId, { tokens: 0, announcedBudget: 0 })
}

export function grantReplies(team: Team, discussionId: string, count: number): void {
  discussions.update(team, discussionId, { allowance: discussions.get(team, discussionId).used + count })
}
