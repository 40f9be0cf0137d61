import { isStorageFull, messageOf } from '../../contract/errors.ts'
import { isJob } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import type { HandIn } from '../../contract/work.ts'
import { notify } from '../base/notifications.ts'
import { addUsage } from '../usage/ledger.ts'
import { notifyOfBadEnd, postBadEnd } from './announce.ts'
import { recordArtifacts } from './artifacts.ts'
import { postAtEnd, postFailedEdits } from './posts.ts'
import type { TurnRecord } from './record.ts'
import { isUnattended, sequelOf } from './retry.ts'
import type { Changes } from './snapshots.ts'
import { discussions, dispatches, moveDispatch, spendReply, usesReply, type Outcome } from './store.ts'
import type { Team } from './team.ts'

/** All that was found out about a run, to be stored at once. */
export interface Findings {
  outcome: Outcome
  record?: TurnRecord
  /** What had streamed when the turn was cut off. */
  partialText?: string
  changes?: Changes
  /** Added to what its turn handed in. */
  handIn?: HandIn
}

/** Stores a dispatch's end with everything that follows from it. Called inside a transaction, once per dispatch. */
export function settleDispatch(team: Team, dispatchId: string, findings: Findings): void {
  const { record, changes } = findings
  const open = dispatches.get(team, dispatchId)
  const outcome = open.forcedOutcome ?? findings.outcome
  const sequel = sequelOf(team, open, outcome, record)
  const dispatch = moveDispatch(team, dispatchId, outcome.state, {
    reason: outcome.reason,
    fault: outcome.fault ?? null,
    unknownCalls: outcome.state === 'completed' ? [] : record?.unknownCalls,
    toolLog: record?.toolLog,
    handIn: findings.handIn && { ...open.handIn, ...findings.handIn },
  })
  const { groupId, agentId, startedAt, endedAt } = dispatch
  const messageId = postAtEnd(team, dispatch, record, findings.partialText, changes)
  postFailedEdits(team, dispatch, record, changes)
  const paths = recordArtifacts(team, dispatch, changes, messageId ?? dispatch.sourceMessageId)
  if (startedAt !== null && endedAt !== null && !isJob(dispatch.kind)) {
    addUsage(team, { groupId, agentId, model: '' }, { toolCalls: record?.calls.size ?? 0, runMs: endedAt - startedAt })
  }
  const isInterrupted = outcome.state === 'interrupted'
  const needsResume = isInterrupted && !isUnattended(team, groupId)
  if (needsResume) discussions.update(team, dispatch.discussionId, { interrupted: true })
  // A run that was only waiting gets its reply back. Any other pays, so that one that crashes DSH can't do so for ever.
  if (sequel === 'carry-on' && (!isInterrupted || open.fault) && usesReply(dispatch))
    spendReply(team, dispatch.discussionId, -1)
  const isQuiet = outcome.quiet || (isInterrupted && !needsResume && sequel !== 'park')
  const said = outcome.state === 'completed' || isQuiet ? null : postBadEnd(team, dispatch, outcome.state)
  team.kinds[dispatch.kind].ended(team, dispatch, {
    text: record?.answer ?? '',
    paths: changes?.wrote ? paths : null,
    sequel,
  })
  notifyOfBadEnd(team, dispatch, said)
}

/** Stores a dispatch's end. If a fault in Cohort prevents that, the dispatch fails and says so, and the rest goes on. */
export function commitEnd(team: Team, dispatchId: string, settle: () => void): void {
  try {
    team.db.transact(settle)
  } catch (error) {
    if (isStorageFull(error)) throw error
    const message = messageOf(error)
    team.report(error)
    const reason = say(`Cohort could not record its end: ${message}`, `Cohort 无法记录其结果：${message}`)
    const outcome: Outcome = { state: 'failed', reason }
    try {
      team.db.transact(() => settleDispatch(team, dispatchId, { outcome }))
    } catch (again) {
      // The fault lies with the dispatch's feature, and must not keep the dispatch open.
      if (isStorageFull(again)) throw again
      team.db.transact(() => {
        const dispatch = moveDispatch(team, dispatchId, 'failed', { reason })
        const said = postBadEnd(team, dispatch, 'failed')
        if (said) notify(team, dispatch.groupId, 'attention', said, dispatch.workId)
      })
    }
  }
}

/** Puts back a dispatch whose delivery no model saw. */
export function requeue(team: Team, dispatchId: string): void {
  const dispatch = moveDispatch(team, dispatchId, 'queued', {
    startedAt: null,
    sessionId: null,
    joinedId: null,
  })
  if (usesReply(dispatch)) spendReply(team, dispatch.discussionId, -1)
  team.kinds[dispatch.kind].returned?.(team, dispatch)
}
