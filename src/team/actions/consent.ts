// What a model that relays for the human may do to a group only with the human's consent.
import type { Actor } from '../../contract/action.ts'
import { CohortError } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { Call, Team } from '../dispatch/team.ts'
import { groupOf, groups, membersOf } from '../groups/store.ts'
import type { Order } from '../prompts/consent.ts'
import { asMember } from '../sessions/overrides.ts'
import { needsOf } from './needs.ts'

/** Why this order is the human's to give, if it is. */
export function whyAsk(team: Team, actor: Actor, groupId: string, order: Order): Phrase | null {
  if (actor.kind !== 'relay') return null
  const group = groupOf(team, groupId)
  if (order.op === 'resume') {
    if (isPausedByHuman(team, groupId)) return say('The human paused this group.', '此群是真人暂停的。')
    return needsOf(team, groupId).find(({ kind }) => kind === 'allowance' || kind === 'interrupted')?.text ?? null
  }
  if (order.op === 'mode') {
    return group.planApproval && order.mode !== group.mode
      ? say(
          'This group has plan approval, which holds in command mode only.',
          '此群开启了计划审批，它只在指挥模式下生效。',
        )
      : null
  }
  const { permission } = actor
  if (permission === undefined) return null
  // A mix of settings that matches none of DSH's permissions counts as read-only.
  const reach = (of: string): number => team.host.reachOf(of) ?? 0
  const wider = membersOf(team, group)
    .filter((member) => member.enabled && reach(asMember(team, groupId, member).permission) > reach(permission))
    .map(({ handle }) => `#${handle}`)
    .join(' ')
  return wider
    ? say(
        `This chat is ${permission}, and ${wider} may do more.`,
        `此对话的权限是 ${permission}，而 ${wider} 的权限更大。`,
      )
    : null
}

export function requireConsent({ team, actor }: Call, groupId: string, order: Order): void {
  const reason = actor.kind === 'relay' && !actor.consented && whyAsk(team, actor, groupId, order)
  if (!reason) return
  throw new CohortError(
    'forbidden',
    `${reason.en} Ask the human to do this on the group's page.`,
    `${reason.zh}请让真人在群页面上操作。`,
  )
}

export function isPausedByHuman(team: Team, groupId: string): boolean {
  const { paused, pausedByModel } = groups.get(team, groupId)
  return paused && !pausedByModel
}
