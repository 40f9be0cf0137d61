// The only way that a work changes: load it, decide, store it, carry out the effects, and queue what it now wants.
import { isDeepStrictEqual } from 'node:util'
import type { Message } from '../../contract/groups.ts'
import { headline } from '../../text/clip.ts'
import { alone } from '../base/alone.ts'
import { notify } from '../base/notifications.ts'
import { announceSpentAllowance } from '../dispatch/holds.ts'
import { amendDispatch, clearInterruption, enqueue, setPaused, startDiscussion, withdraw } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { latestMessageId, postMessage, postNotice } from '../groups/messages.ts'
import { groupOf, groups } from '../groups/store.ts'
import { createTask, tasks } from '../progress/tasks.ts'
import { workOfRequest } from './fate.ts'
import { decide } from './rules/decide.ts'
import type { FileChanges, InboxEvent, WorkEvent } from './rules/events.ts'
import { calledTurn, decideInbox } from './rules/inbox.ts'
import { wanted } from './rules/wanted.ts'
import { asPredecessor, type Effect, type Step } from './rules/work.ts'
import {
  currentWork,
  isFirstHand,
  liveWorks,
  loadInbox,
  loadWork,
  openSteps,
  openWorks,
  requests,
  saveInbox,
  saveWork,
  settingsOf,
  successorsOf,
  toStep,
  works,
  type Scope,
} from './store.ts'

/** `dispatchId` is the run or job that the event comes from, if any. */
export function changeWork(team: Team, workId: string, event: WorkEvent, dispatchId: string | null = null): void {
  team.db.transact(() => {
    const before = loadWork(team, workId)
    const { work, effects } = decide(before, event)
    const scope = { groupId: work.groupId, workId }
    saveWork(team, before, work)
    for (const effect of effects) carryOut(team, scope, effect, dispatchId)
    reconcile(team, scope, wanted(work))
    if (asPredecessor(work) === 'abandoned' && asPredecessor(before) !== 'abandoned')
      for (const { id } of successorsOf(team, workId)) changeWork(team, id, { type: 'abandoned' })
  })
}

/** As `changeWork`, for what can also happen before there is a work. */
export function changeScope(team: Team, scope: Scope, event: InboxEvent, dispatchId: string | null = null): void {
  const { groupId, workId } = scope
  if (workId !== null) return changeWork(team, workId, event, dispatchId)
  team.db.transact(() => {
    const [before, settings] = [loadInbox(team, scope), settingsOf(team, groupId)]
    const { inbox, effects } = decideInbox(before, event, settings)
    saveInbox(team, { groupId, workId }, before, inbox)
    for (const effect of effects) carryOut(team, scope, effect, dispatchId)
    reconcile(team, scope, [calledTurn(inbox, settings) ?? []].flat())
  })
}

/** Tells a group's own inbox and each of its works. The queue goes first, so that a Stop is no news to a successor. */
export function changeGroup(team: Team, groupId: string, event: InboxEvent): void {
  for (const workId of [
    null,
    ...liveWorks(team, groupId)
      .map(({ id }) => id)
      .toReversed(),
  ])
    changeScope(team, { groupId, workId }, event)
}

export function putBeforeCaptain(team: Team, { id: messageId, groupId, text, author }: Message): void {
  const scope = { groupId, workId: currentWork(team, groupId)?.id ?? null }
  changeScope(team, scope, { type: 'message', request: { messageId, text, firstHand: isFirstHand(author) } })
}

/** Tells every work whose evidence may rest on these files, but for the one that knows. */
export function noteFileChanges(team: Team, change: FileChanges, knownTo: string | null): void {
  for (const { id } of openWorks(team))
    if (id !== knownTo) alone(team, () => changeWork(team, id, { type: 'files-changed', change }))
}

/** Makes the queue hold exactly `steps`. One that is still wanted keeps its place. */
function reconcile(team: Team, scope: Scope, steps: Step[]): void {
  const { groupId, workId } = scope
  const queued = new Set(openSteps(team, scope).filter(({ state }) => state === 'queued'))
  for (const each of steps) {
    // Outside a work there is no pause or spent allowance that a message has to get past.
    const step = { ...each, free: each.free && workId !== null }
    const same = queued
      .values()
      .find(({ kind, assignmentId }) => kind === step.kind && assignmentId === step.assignmentId)
    if (same) {
      queued.delete(same)
      if (!isDeepStrictEqual(toStep(same), step)) amendDispatch(team, same.id, step)
      continue
    }
    const discussionId = works.find(team, workId)?.discussionId ?? startDiscussion(team, groupOf(team, groupId))
    announceSpentAllowance(team, enqueue(team, { groupId, workId, discussionId, ...step }))
  }
  // One that is being cancelled stays on record as that.
  for (const { id, forcedOutcome } of queued) if (!forcedOutcome) withdraw(team, id)
}

function carryOut(team: Team, { groupId, workId }: Scope, effect: Effect, dispatchId: string | null): void {
  const captainId = (): string => groups.get(team, groupId).settings.leadId
  switch (effect.type) {
    case 'notice':
      return void postNotice(team, { groupId, workId }, effect.text, effect.tone, effect.about)
    case 'notification':
      return notify(team, groupId, effect.kind, effect.text, workId)
    case 'captain-says':
      return void postMessage(team, {
        groupId,
        workId,
        author: { kind: 'agent', agentId: captainId() },
        text: effect.text,
        dispatchId: effect.inItsTurn ? dispatchId : null,
      })
    case 'handled':
      return void requests.update(team, effect.messageId, { state: effect.as, dispatchId })
    case 'save-task': {
      const { goal, messageId } = effect
      return void createTask(team, {
        groupId,
        messageId,
        ownerId: captainId(),
        title: headline(goal),
        description: goal,
      })
    }
    case 'accepted':
      // The tasks that it carried out aren't put before the human a second time.
      for (const { id, requestId } of tasks.where(team, 'groupId = ? AND closedAs IS NULL', groupId))
        if (workOfRequest(team, requestId) === workId)
          tasks.update(team, id, { closedAs: 'accepted', touchedAt: team.clock.now() })
      return
    case 'closed': {
      const { discussionId } = works.update(team, workId ?? '', {
        lastMessageId: latestMessageId(team, groupId),
        endedAt: team.clock.now(),
      })
      setPaused(team, discussionId, false)
      return clearInterruption(team, discussionId)
    }
  }
}
