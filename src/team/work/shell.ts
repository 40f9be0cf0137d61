// The only way that a work changes: load it, decide, store it, carry out the effects, and queue what it now wants.
import { isDeepStrictEqual } from 'node:util'
import type { Message } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { alone } from '../base/alone.ts'
import { notify } from '../base/notifications.ts'
import { announceSpentAllowance, announceSpentBudget } from '../dispatch/holds.ts'
import {
  amendDispatch,
  clearInterruption,
  dispatches,
  enqueue,
  setPaused,
  startDiscussion,
  usesReply,
  withdraw,
} from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { adoptMessage, latestMessageId, messages, postMessage, postNotice } from '../groups/messages.ts'
import { groupOf, groups } from '../groups/store.ts'
import { tasks } from '../progress/tasks.ts'
import { enqueueWork, followedWork } from './enqueue.ts'
import { dropUnusedCarried } from './copies.ts'
import { workOfRequest } from './fate.ts'
import { decide } from './rules/decide.ts'
import type { FileChanges, InboxEvent, WorkEvent } from './rules/events.ts'
import { calledTurn, decideInbox } from './rules/inbox.ts'
import { wanted } from './rules/wanted.ts'
import { asPredecessor, isClosed, type Effect, type Step } from './rules/work.ts'
import {
  isFirstHand,
  liveWorks,
  loadInbox,
  loadWork,
  onlyOpenWork,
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
  type WorkRow,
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

/** A message goes to the work of its thread or to the only open one. The group's own captain places the rest. */
export function putBeforeCaptain(team: Team, { id: messageId, groupId, workId, text, author }: Message): void {
  const work = workId === null ? onlyOpenWork(team, groupId) : works.get(team, workId)
  const request = { messageId, text, firstHand: isFirstHand(author) }
  if (work && !isClosed(work)) putInThread(team, work, { type: 'message', request })
  else changeScope(team, { groupId, workId: null }, { type: 'message', request })
}

function putInThread(team: Team, work: WorkRow, event: Extract<InboxEvent, { type: 'message' }>): void {
  const { id: workId, groupId, number, status } = work
  messages.update(team, event.request.messageId, { workId })
  changeWork(team, workId, event)
  const text =
    status === 'queued'
      ? say(`The message is kept for work ${number}, until that starts.`, `消息已留给事项 ${number}，待其开始后处理。`)
      : event.passedOn && say(`The message is passed on to work ${number}.`, `消息已转给事项 ${number}。`)
  if (text) postNotice(team, { groupId, workId }, text)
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
  const next = openSteps(team, scope).find((each) => each.state === 'queued' && usesReply(each))
  if (next) announceSpentBudget(team, next)
}

function carryOut(team: Team, { groupId, workId }: Scope, effect: Effect, dispatchId: string | null): void {
  switch (effect.type) {
    case 'notice':
      return void postNotice(team, { groupId, workId }, effect.text, effect.tone, effect.about)
    case 'notification':
      return notify(team, groupId, effect.kind, effect.text, workId)
    case 'captain-says':
      return void postMessage(team, {
        groupId,
        workId,
        author: { kind: 'agent', agentId: groups.get(team, groupId).settings.leadId },
        text: effect.text,
        dispatchId: effect.inItsTurn ? dispatchId : null,
      })
    case 'handled':
      return void requests.update(team, effect.messageId, { state: effect.as, dispatchId })
    case 'enqueue': {
      const { goal, follows, messageId } = effect
      const after = followedWork(team, groupId, follows, messageId)
      const sourceMessageId = messageId ?? dispatches.get(team, dispatchId).sourceMessageId
      const { id, number } = works.get(team, enqueueWork(team, groupId, { goal, after, sourceMessageId }))
      if (messageId !== null) {
        requests.update(team, messageId, { workId: id })
        adoptMessage(team, messageId, id)
      }
      const text = say(`Queued as work ${number}: ${headline(goal)}`, `已加入队列，事项 ${number}：${headline(goal)}`)
      return void postNotice(team, { groupId, workId: workId ?? id }, text)
    }
    case 'pass-on':
      return putInThread(team, works.get(team, effect.workId), {
        type: 'message',
        request: effect.request,
        passedOn: true,
      })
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
      dropUnusedCarried(team)
      return clearInterruption(team, discussionId)
    }
  }
}
