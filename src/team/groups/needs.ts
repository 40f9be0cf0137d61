import type { Hold, Need } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { agentOf } from '../agents/store.ts'
import { holdOf } from '../dispatch/claims.ts'
import { discussions, openDispatches, unconfirmedDispatches, type DispatchRow } from '../dispatch/store.ts'
import { notify } from '../notifications.ts'
import { sessions } from '../sessions/store.ts'
import type { Team } from '../team.ts'
import { workNeeds } from '../work/needs.ts'
import { interruptedDiscussions } from './controls.ts'
import { groups } from './store.ts'

export const HOLD_TEXT: Record<Hold, Phrase> = {
  paused: say('The group is paused.', '群已暂停。'),
  allowance: say('The allowance of automatic replies is spent.', '自动回复额度已用完。'),
  budget: say('The token budget is spent. Raise it to go on.', 'Token 预算已用完，提高预算后才能继续。'),
  interrupted: say(
    'DSH stopped while this was under way. Nothing runs until you resume.',
    'DSH 在运行途中停止了。在你恢复之前不会运行任何内容。',
  ),
}

/** All that a group waits for the human to do. Derived, so it can't disagree with what runs. */
export function needsOf(team: Team, groupId: string): Need[] {
  if (groups.get(team, groupId).archived) return []
  const queued = openDispatches(team, groupId).filter(({ state }) => state === 'queued')
  const held = Map.groupBy(queued, (dispatch) => holdOf(team, dispatch))
  if (interruptedDiscussions(team, groupId).length > 0 && !held.has('interrupted')) held.set('interrupted', [])
  const needs = [...held].flatMap(([kind, [first, ...rest]]): Need[] => {
    if (kind === null) return []
    // Each time that an allowance runs out is a need of its own.
    const which =
      kind === 'allowance' && first
        ? `${first.discussionId}:${discussions.get(team, first.discussionId).allowance}`
        : groupId
    const agentIds = [...new Set([first ?? [], rest].flat().map(({ agentId }) => agentId))]
    return [{ id: `${kind}:${which}`, kind, text: HOLD_TEXT[kind], groupId, agentIds }]
  })
  for (const { id, agentId, unknownCalls } of unconfirmedDispatches(team, groupId)) {
    const { name } = agentOf(team, agentId)
    const calls = unknownCalls.map((call) => headline(call, 200)).join('; ')
    const text = say(
      `It is unknown whether these calls of ${name} took effect: ${calls}`,
      `无法确定 ${name} 的这些调用是否已生效：${calls}`,
    )
    needs.push({ id: `unknown:${id}`, kind: 'unknown-effects', text, groupId, agentIds: [agentId], dispatchId: id })
  }
  return [...promptNeeds(team).filter((need) => need.groupId === groupId), ...needs, ...workNeeds(team, groupId)]
}

/** Notifies the human, once for each time that the allowance runs out, if something now waits for it. */
export function announceSpentAllowance(
  team: Team,
  { groupId, discussionId }: Pick<DispatchRow, 'groupId' | 'discussionId'>,
): void {
  const { allowance, announced } = discussions.get(team, discussionId)
  const isHeld = (dispatch: DispatchRow): boolean =>
    dispatch.discussionId === discussionId && dispatch.state === 'queued' && holdOf(team, dispatch) === 'allowance'
  if (announced === allowance || !openDispatches(team, groupId).some(isHeld)) return
  discussions.update(team, discussionId, { announced: allowance })
  notify(team, groupId, 'allowance', HOLD_TEXT.allowance)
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
      },
    ]
  })
}
