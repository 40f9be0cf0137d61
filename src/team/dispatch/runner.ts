import { phraseOf } from '../../contract/errors.ts'
import { composeDelivery } from '../../model/prompts/delivery.ts'
import { announceSpentAllowance } from '../groups/needs.ts'
import { openSeat } from '../sessions/seats.ts'
import { sessions, type Session } from '../sessions/store.ts'
import type { Team } from '../team.ts'
import { handToCaptain } from '../work/captain.ts'
import { gatherEvidence, prepareAssignment, warmSuccessors } from '../work/evidence.ts'
import { assignments } from '../work/store.ts'
import { noteKept } from '../work/worktrees.ts'
import { seatFor } from './claims.ts'
import { asRun, COMPLETED, driveTurn, outcomeOf } from './drive.ts'
import type { Claim } from './pick.ts'
import { commitEnd, requeue, settleDispatch, type Findings } from './settle.ts'
import { fingerprintOf, RunSnapshots } from './snapshots.ts'
import {
  STORE_RETRY_MS,
  callsModel,
  dispatches,
  moveDispatch,
  unconfirmedDispatches,
  spendReply,
  usesReply,
  type DispatchRow,
} from './store.ts'
import { Turn } from './turn.ts'

export function startDispatch(team: Team, queued: DispatchRow, claim: Claim): void {
  const dispatch = team.db.transact(() => {
    if (usesReply(queued)) spendReply(team, queued.discussionId)
    const started = moveDispatch(team, queued.id, 'delivered', {
      startedAt: team.clock.now(),
      workspace: claim.workspace,
      inspectOnly: mustInspectFirst(team, queued),
      assignmentRevision: assignments.find(team, queued.assignmentId)?.revision ?? null,
    })
    if (usesReply(queued)) announceSpentAllowance(team, queued)
    return started
  })
  const turn = new Turn(dispatch.id, { ...dispatch, dispatchId: dispatch.id })
  turn.inspectOnly = dispatch.inspectOnly
  turn.beganAsReader = claim.workspace === null
  team.background(asRun(team, turn, () => run(team, dispatch, turn)))
}

/** A run that takes up where another left unknown side effects may only look, until the human has confirmed them. */
function mustInspectFirst(team: Team, { kind, groupId, agentId, discussionId, assignmentId }: DispatchRow): boolean {
  return unconfirmedDispatches(team, groupId).some((earlier) =>
    kind === 'assignment'
      ? earlier.assignmentId === assignmentId
      : kind === 'resume' && earlier.discussionId === discussionId && earlier.agentId === agentId,
  )
}

async function run(team: Team, dispatch: DispatchRow, turn: Turn): Promise<void> {
  const findings: Findings = { outcome: COMPLETED, record: turn.record }
  if (dispatch.workspace !== null) turn.snapshots = new RunSnapshots(team, turn, dispatch.workspace)
  let session: Session | undefined
  try {
    findings.conflicts = await prepareAssignment(team, dispatch)

    session = await openSeat(team, seatFor(team, dispatch))
    if (callsModel(dispatch)) {
      await converse(team, dispatch, turn, session, findings.conflicts)
      findings.outcome = outcomeOf(turn)
    } else moveDispatch(team, dispatch.id, 'running', { sessionId: session.id })
    if (findings.outcome.state === 'completed' && !turn.verdict) {
      await gatherEvidence(team, dispatch.id, turn, session, findings)
      if (findings.checkRun) findings.checkedTree = await fingerprintOf(team, dispatch.workspace)
    }
  } catch (error) {
    findings.outcome = { state: 'failed', reason: phraseOf(error) }
  }
  turn.over.abort()
  findings.changes = await turn.snapshots?.finish()
  await noteKept(team, dispatch)
  findings.partialText = turn.text
  await storeEnd(team, dispatch.id, () => {
    findings.outcome = turn.verdict ?? findings.outcome
    const startsOver =
      Boolean(session && replaceIfFull(team, session, turn)) && !dispatches.get(team, dispatch.id).verdict
    if (startsOver) requeue(team, dispatch.id)
    else settleDispatch(team, dispatch.id, findings)
    for (const steeredId of turn.steered) settleSteered(team, steeredId, findings, startsOver)
  })
}

async function converse(
  team: Team,
  dispatch: DispatchRow,
  turn: Turn,
  session: Session,
  conflicts: string[],
): Promise<void> {
  const model = await team.host.modelInfo(session.model ?? session.profile.model)
  const { seenMessageId, ...delivery } = team.db.transact(() => {
    const current = dispatches.update(team, dispatch.id, { sessionId: session.id })
    if (dispatch.kind === 'captain') handToCaptain(team, current)
    return composeDelivery(team, current, session, { ...model, conflicts })
  })
  turn.seenMessageId = seenMessageId
  if (dispatch.workId !== null) turn.orders = delivery.text
  if (dispatch.kind === 'assignment')
    team.background(turn.requested.promise.then(() => warmSuccessors(team, dispatch, turn)))
  await driveTurn(team, turn, session.id, delivery).finally(() => turn.requested.resolve())
  // A message sent into the turn too late would otherwise start one of its own.
  if (turn.steered.size > 0) await team.host.cancel(session.id)
}

/** A session that compaction couldn't save gives way to an empty one. True if the model did nothing, so that the dispatch can start over. */
function replaceIfFull(team: Team, session: Session, turn: Turn): boolean {
  const { end, calls, reply } = turn.record
  if (end?.kind !== 'error' || !end.contextFull) return false
  sessions.update(team, session.id, { state: 'retired' })
  const hadHistory = session.seedId !== null || dispatches.first(team, 'sessionId = ? AND id <> ?', session.id, turn.id)
  return Boolean(hadHistory) && calls.size === 0 && reply === '' && !turn.verdict
}

/** A message sent into a turn shares its end. One that no model took up waits for its own. */
function settleSteered(team: Team, dispatchId: string, { outcome }: Findings, startsOver: boolean): void {
  const { state, verdict } = dispatches.get(team, dispatchId)
  if ((state === 'delivered' || startsOver) && !verdict) requeue(team, dispatchId)
  else settleDispatch(team, dispatchId, { outcome: { ...outcome, quiet: true } })
}

/** The run keeps its claim until its end is on disk. If DSH stops first, start-up settles it from the log. */
async function storeEnd(team: Team, dispatchId: string, commit: () => void): Promise<void> {
  for (;;) {
    try {
      return commitEnd(team, dispatchId, commit)
    } catch (error) {
      team.report(error)
      if (team.closing.aborted) return
      await new Promise<void>((resolve) => {
        const cancel = team.clock.after(STORE_RETRY_MS, resolve)
        team.closing.addEventListener('abort', () => resolve(cancel()), { once: true })
      })
    }
  }
}
