// What holds a dispatch back until the human acts.
import type { Hold, Need } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { notify } from '../base/notifications.ts'
import { groups } from '../groups/store.ts'
import { sessions } from '../sessions/store.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { callsModel, discussions, dispatches, openDispatches, usesReply, type DispatchRow } from './store.ts'
import type { Team } from './team.ts'

/** What only the human can lift. */
export function holdOf(team: Team, dispatch: DispatchRow): Hold | null {
  return storedHoldOf(team, dispatch) ?? (mayRunHere(team, dispatch.workId) ? null : 'interrupted')
}

export function mayRunHere({ errand }: Team, workId: string | null): boolean {
  return !errand || errand.has(workId ?? '')
}

function storedHoldOf(team: Team, dispatch: DispatchRow): Hold | null {
  const group = groups.get(team, dispatch.groupId)
  if (callsModel(dispatch) && isStoppedByBudget(team, group)) return 'budget'
  if (dispatch.free) return null
  if (isOverWorkBudget(team, dispatch)) return 'budget'
  const { used, allowance, interrupted } = discussions.get(team, dispatch.discussionId)
  if (usesReply(dispatch) && used >= allowance) return 'allowance'
  if (isPaused(team, dispatch)) return 'paused'
  return interrupted ? 'interrupted' : null
}

/** A turn for the human's own words is answered whatever the work has cost. */
export function isOverWorkBudget(team: Team, dispatch: DispatchRow): boolean {
  if (dispatch.workId === null || !usesReply(dispatch)) return false
  const { workBudget } = groups.get(team, dispatch.groupId).settings
  return workBudget > 0 && discussions.get(team, dispatch.discussionId).tokens >= workBudget
}

/** Where the hold is one work's own. */
export const WORK_HOLD_TEXT = {
  paused: say('This work is paused.', '此事项已暂停。'),
  budget: say(
    'This work has used up its token budget. Continue to give it the same again.',
    '此事项的 Token 预算已用完。继续将再给它一份同样的预算。',
  ),
}

export function isPaused(team: Team, { groupId, discussionId }: DispatchRow): boolean {
  return groups.get(team, groupId).paused || discussions.get(team, discussionId).paused
}

export const HOLD_TEXT: Record<Hold, Phrase> = {
  paused: say('The group is paused.', '群已暂停。'),
  allowance: say(
    'The allowance of automatic replies is spent. Continue to refill it.',
    '自动回复额度已用完。继续将补充额度。',
  ),
  budget: say('The token budget is spent. Raise it to go on.', 'Token 预算已用完，提高预算后才能继续。'),
  interrupted: say(
    'DSH stopped while this was under way. Nothing runs until you resume.',
    'DSH 在运行途中停止了。在你恢复之前不会运行任何内容。',
  ),
}

/** Notifies the human, once for each time that the allowance runs out, if something now waits for it. */
export function announceSpentAllowance(
  team: Team,
  { groupId, workId, discussionId }: Pick<DispatchRow, 'groupId' | 'workId' | 'discussionId'>,
): void {
  const { used, allowance, announced } = discussions.get(team, discussionId)
  const isHeld = (dispatch: DispatchRow): boolean =>
    dispatch.discussionId === discussionId && dispatch.state === 'queued' && holdOf(team, dispatch) === 'allowance'
  if (used < allowance || announced === allowance || !openDispatches(team, groupId).some(isHeld)) return
  discussions.update(team, discussionId, { announced: allowance })
  notify(team, groupId, 'allowance', HOLD_TEXT.allowance, workId)
}

/** Notifies the human, once for each time that a work's budget runs out, if this waits for it. */
export function announceSpentBudget(team: Team, queued: DispatchRow): void {
  if (!isOverWorkBudget(team, queued)) return
  const { groupId, workId, discussionId } = queued
  const { workBudget } = groups.get(team, groupId).settings
  if (discussions.get(team, discussionId).announcedBudget === workBudget) return
  discussions.update(team, discussionId, { announcedBudget: workBudget })
  notify(team, groupId, 'budget', WORK_HOLD_TEXT.budget, workId)
}

/** Approvals and questions of Cohort's sessions. Those of private chats have no group. */
export function promptNeeds(team: Team): Need[] {
  return Array.from(team.prompts.values()).flatMap((prompt): Need[] => {
    const session = sessions.find(team, prompt.sessionId)
    if (!session) return []
    const text =
      prompt.kind === 'approval' ? say('Approval wanted', '等待批准') : say('A question for you', '有问题等你回答')
    const groupId = session.kind === 'control' ? null : session.groupId
    const dispatchId = team.turns.get(session.parentId ?? session.id)?.dispatchId ?? undefined
    return [
      {
        id: prompt.id,
        kind: 'prompt',
        text,
        groupId,
        agentIds: session.agentId ? [session.agentId] : [],
        prompt,
        dispatchId,
        workId: dispatches.find(team, dispatchId ?? null)?.workId ?? undefined,
      },
    ]
  })
}
