import { phraseOf, STORE_RETRY_MS } from '../../contract/errors.ts'
import { isJob } from '../../contract/groups.ts'
import { readModelText } from '../../text/model-text.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { modelOf } from '../sessions/overrides.ts'
import { sessions } from '../sessions/store.ts'
import { asRun, COMPLETED, driveTurn, outcomeOf, startTimeLimit } from './drive.ts'
import { announceSpentAllowance } from './holds.ts'
import type { JobKind, RunKind } from './kinds.ts'
import type { Claim } from './pick.ts'
import { whatWasDone } from './retry.ts'
import { openSeat } from './seats.ts'
import { commitEnd, requeue, settleDispatch, type Findings } from './settle.ts'
import { finishSnapshots } from './snapshots.ts'
import { dispatches, moveDispatch, spendReply, usesReply, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'
import { Turn } from './turn.ts'

export function startDispatch(team: Team, queued: DispatchRow, claim: Claim): void {
  const dispatch = team.db.transact(() => {
    const { kind } = queued
    if (usesReply(queued)) spendReply(team, queued.discussionId)
    const started = moveDispatch(team, queued.id, isJob(kind) ? 'running' : 'delivered', {
      startedAt: team.clock.now(),
      workspace: claim.workspace,
      inspectOnly: !isJob(kind) && team.kinds[kind].mustInspectFirst?.(team, queued),
    })
    team.kinds[kind].started?.(team, started)
    if (usesReply(queued)) announceSpentAllowance(team, queued)
    return started
  })
  const { id, kind } = dispatch
  const turn = new Turn({ ...dispatch, dispatchId: id }).admit(claim)
  team.background(
    asRun(team, turn, () =>
      isJob(kind) ? perform(team, team.kinds[kind], dispatch, turn) : run(team, team.kinds[kind], dispatch, turn),
    ),
  )
}

/** A job has no time limit, since each of its commands has one. */
async function perform(team: Team, kind: JobKind, job: DispatchRow, turn: Turn): Promise<void> {
  const findings: Findings = { outcome: COMPLETED }
  try {
    findings.handIn = await kind.perform(team, job, turn.signal)
  } catch (error) {
    findings.outcome = { state: 'failed', reason: phraseOf(error) }
  }
  turn.exited.resolve()
  await storeEnd(team, job.id, () =>
    settleDispatch(team, job.id, { ...findings, outcome: turn.forcedOutcome ?? findings.outcome }),
  )
}

async function run(team: Team, kind: RunKind, dispatch: DispatchRow, turn: Turn): Promise<void> {
  const findings: Findings = { outcome: COMPLETED, record: turn.record }
  startTimeLimit(team, turn)
  try {
    await converse(team, kind, dispatch, turn)
    findings.outcome = outcomeOf(turn)
  } catch (error) {
    findings.outcome = { state: 'failed', reason: phraseOf(error) }
  }
  turn.close()
  turn.exited.resolve()
  findings.changes = await finishSnapshots(turn)
  findings.handIn = await kind.finish?.(team, dispatches.get(team, dispatch.id))
  findings.partialText = readModelText(team.live.textOf(turn)).words
  await storeEnd(team, dispatch.id, () => {
    findings.outcome = turn.forcedOutcome ?? findings.outcome
    const startsOver = replaceIfFull(team, turn) && !dispatches.get(team, dispatch.id).forcedOutcome
    if (startsOver) requeue(team, dispatch.id)
    else settleDispatch(team, dispatch.id, findings)
    for (const joinedId of turn.joined) settleJoined(team, joinedId, findings, startsOver)
  })
}

async function converse(team: Team, kind: RunKind, dispatch: DispatchRow, turn: Turn): Promise<void> {
  const compose = await kind.prepare(team, dispatch, turn.signal)
  const session = await openSeat(team, kind.seat(team, dispatch))
  const model = await team.host.modelInfo(modelOf(team, session))
  const delivery = team.db.transact(() => {
    turn.signal.throwIfAborted()
    dispatches.update(team, dispatch.id, { sessionId: session.id })
    const composed = compose(session, model)
    return { ...composed, text: paragraphs([composed.text, whatWasDone(team, dispatch, session.id)]) }
  })
  await driveTurn(team, turn, session.id, delivery)
  // A message sent into the turn too late would otherwise start one of its own.
  if (turn.joined.size > 0) await team.host.cancel(session.id)
}

/** A session that compaction couldn't save gives way to an empty one. True if the model did nothing, so that the dispatch can start over. */
function replaceIfFull(team: Team, turn: Turn): boolean {
  const { end, replies } = turn.record
  if (end?.kind !== 'error' || !end.contextFull) return false
  const session = sessions.update(team, turn.sessionId ?? '', { state: 'retired' })
  const hadHistory = session.seedId !== null || dispatches.first(team, 'sessionId = ? AND id <> ?', session.id, turn.id)
  return Boolean(hadHistory) && replies.length === 0 && !turn.forcedOutcome
}

/** A message sent into a turn shares its end. One that no model took up waits for its own. */
function settleJoined(team: Team, dispatchId: string, { outcome }: Findings, startsOver: boolean): void {
  const { state, forcedOutcome } = dispatches.get(team, dispatchId)
  if ((state === 'delivered' || startsOver) && !forcedOutcome) requeue(team, dispatchId)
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
