import type { Need } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { agentOf } from '../agents/store.ts'
import { HOLD_TEXT, holdOf, promptNeeds } from '../dispatch/holds.ts'
import { discussions, interruptedDiscussions, openDispatches, unconfirmedDispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { workNeeds } from '../work/needs.ts'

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
