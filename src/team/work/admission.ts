// Gives `admit` what it has to know of a group. All of it is derived, so it can't disagree with what runs.
import type { Hold } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { HOLD_TEXT, holdOf, mayRunHere, promptNeeds, WORK_HOLD_TEXT } from '../dispatch/holds.ts'
import { discussions, interruptedDiscussions, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups, isAvailable } from '../groups/store.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { admit, type Admission, type Queued } from './rules/admit.ts'
import { predecessorLost } from './rules/decide.ts'
import { asPredecessor } from './rules/work.ts'
import { openSteps, openWorks, queuedWorks, works, type WorkRow } from './store.ts'

/** Whether nothing of an open work moves until the human acts. */
export function isParked(team: Team, { id: workId, groupId }: WorkRow): boolean {
  return areParked(team, openSteps(team, { groupId, workId }))
}

export function areParked(team: Team, open: readonly DispatchRow[]): boolean {
  const asking = new Set(promptNeeds(team).map(({ dispatchId }) => dispatchId))
  return open.every((step) =>
    step.state === 'queued'
      ? holdOf(team, step) !== null
      : asking.has(step.id) || team.outages.waitOf(step.id)?.for === 'paused',
  )
}

/** What holds a group's whole queue. Under any of these each work would be parked as it starts, and so all would start. */
export function queueHold(team: Team, groupId: string): { kind: Hold | 'queue'; text: Phrase } | null {
  const group = groups.get(team, groupId)
  const { mode, leadId, unattended } = group.settings
  if (isStoppedByBudget(team, group)) return { kind: 'budget', text: HOLD_TEXT.budget }
  if (group.paused) return { kind: 'paused', text: HOLD_TEXT.paused }
  if (!unattended && !team.errand && interruptedDiscussions(team, groupId).length > 0)
    return { kind: 'interrupted', text: HOLD_TEXT.interrupted }
  if (mode !== 'command') {
    const text = say('The queue waits until the group is in command mode again.', '队列需等群切回指挥模式后才能继续。')
    return { kind: 'queue', text }
  }
  if (isAvailable(team, groupId, leadId)) return null
  const text = say(
    'The queue waits, because the captain is disabled. Enable it or choose another.',
    '队长已停用，队列暂停。请启用它或另选队长。',
  )
  return { kind: 'queue', text }
}

/** By the id of each queued work, in the queue's order. It leaves `queueHold` aside. */
export function admissionsOf(team: Team, groupId: string, more: Queued[] = []): Map<string, Admission> {
  const { worktrees, parallelWorks } = groups.get(team, groupId).settings
  const started = openWorks(team, groupId).map((work) => ({
    id: work.id,
    isolated: work.repository !== null,
    parked: isParked(team, work),
  }))
  const queue = queuedWorks(team, groupId).map(({ id, after, discussionId }) => ({
    id,
    paused: discussions.get(team, discussionId).paused,
    predecessor: asPredecessor(works.find(team, after)),
  }))
  return admit(started, [...queue.filter(({ id }) => mayRunHere(team, id)), ...more], worktrees ? parallelWorks : 1)
}

/** Whether a goal that came now would start at once. */
export function hasRoom(team: Team, groupId: string): boolean {
  return admissionsOf(team, groupId, [{ id: '', paused: false, predecessor: 'ready' }]).get('') === 'starts'
}

/** Why a queued work has not started. */
export function describeWait(team: Team, work: WorkRow, admission: Admission | undefined): Phrase | null {
  switch (admission) {
    case undefined:
      return null
    case 'abandoned':
      return predecessorLost(work)
    case 'paused':
      return WORK_HOLD_TEXT.paused
    case 'predecessor': {
      const { number } = works.get(team, work.after)
      return say(`It starts once work ${number} is completed.`, `事项 ${number} 完成后开始。`)
    }
    case 'folder': {
      const { number } = openWorks(team, work.groupId).find(({ repository }) => repository === null) ?? {}
      return say(
        `It shares its folder with work ${number}, which waits for you. With isolated worktrees it would start.`,
        `它与事项 ${number} 共用文件夹，而该事项在等你处理。使用独立工作树即可直接开始。`,
      )
    }
    case 'starts':
    case 'turn':
      return queueHold(team, work.groupId)?.text ?? say('It waits for its turn.', '等待轮到它。')
  }
}
