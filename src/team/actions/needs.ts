import { explainFault, needsHuman } from '../../contract/faults.ts'
import type { Hold, Need } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { agentOf } from '../agents/store.ts'
import { HOLD_TEXT, holdOf, promptNeeds, WORK_HOLD_TEXT } from '../dispatch/holds.ts'
import {
  discussions,
  interruptedDiscussions,
  openDispatches,
  unconfirmedDispatches,
  type DispatchRow,
} from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { isStoppedByBudget } from '../usage/totals.ts'
import { queueHold } from '../work/admission.ts'
import { workNeeds } from '../work/needs.ts'
import { works } from '../work/store.ts'

/** All that a group waits for the human to do. Derived, so it can't disagree with what runs. */
export function needsOf(team: Team, groupId: string): Need[] {
  if (groups.get(team, groupId).archived) return []
  const needs = [...holdNeeds(team, groupId), ...providerNeeds(openDispatches(team, groupId))]
  for (const { id, agentId, workId, unknownCalls } of unconfirmedDispatches(team, groupId)) {
    const { name } = agentOf(team, agentId)
    const calls = unknownCalls.map((call) => headline(call, 200)).join('; ')
    const text = say(
      `It is unknown whether these calls of ${name} took effect: ${calls}`,
      `无法确定 ${name} 的这些调用是否已生效：${calls}`,
    )
    needs.push({
      id: `unknown:${id}`,
      kind: 'unknown-effects',
      text,
      groupId,
      agentIds: [agentId],
      dispatchId: id,
      workId: workId ?? undefined,
    })
  }
  return [...promptNeeds(team).filter((need) => need.groupId === groupId), ...needs, ...workNeeds(team, groupId)]
}

type Described = Omit<Need, 'groupId' | 'agentIds'>

/** One for each thing that holds dispatches or the queue back, with the members that it holds up. */
function holdNeeds(team: Team, groupId: string): Need[] {
  const needs = new Map<string, Need>()
  for (const dispatch of openDispatches(team, groupId)) {
    const isPausedInWait = team.outages.waitOf(dispatch.id)?.for === 'paused'
    const hold = dispatch.state === 'queued' ? holdOf(team, dispatch) : isPausedInWait && 'paused'
    const need = hold && describeHold(team, hold, dispatch)
    if (!need) continue
    const agentIds = [...new Set([...(needs.get(need.id)?.agentIds ?? []), dispatch.agentId])]
    needs.set(need.id, { ...need, groupId, agentIds })
  }
  const ofQueue = works.first(team, "status = 'queued' AND groupId = ?", groupId) && queueHold(team, groupId)
  const ofGroup = [
    interruptedDiscussions(team, groupId).length > 0 && describeInterruption(team, groupId),
    ofQueue && { ...ofQueue, id: `${ofQueue.kind}:${groupId}` },
  ]
  for (const need of ofGroup) if (need && !needs.has(need.id)) needs.set(need.id, { ...need, groupId, agentIds: [] })
  return [...needs.values()]
}

/** Each time that an allowance or a work's budget runs out is a need of its own. */
function describeHold(team: Team, kind: Hold, dispatch: DispatchRow): Described | null {
  if (kind === 'interrupted') return describeInterruption(team, dispatch.groupId, dispatch)
  const group = groups.get(team, dispatch.groupId)
  const { id, allowance, tokens } = discussions.get(team, dispatch.discussionId)
  const workId = dispatch.workId ?? undefined
  if (kind === 'allowance') return { id: `${kind}:${id}:${allowance}`, kind, text: HOLD_TEXT[kind], workId }
  if (kind === 'paused' && !group.paused) return { id: `${kind}:${id}`, kind, text: WORK_HOLD_TEXT[kind], workId }
  if (kind === 'budget' && !isStoppedByBudget(team, group))
    return { id: `${kind}:${id}:${tokens}`, kind, text: WORK_HOLD_TEXT[kind], workId }
  return { id: `${kind}:${group.id}`, kind, text: HOLD_TEXT[kind] }
}

/** A host on an errand can run only works, so there each work is resumed by itself, and nothing else can be. */
function describeInterruption(team: Team, groupId: string, held?: DispatchRow): Described | null {
  const kind = 'interrupted'
  if (!team.errand) return { id: `${kind}:${groupId}`, kind, text: HOLD_TEXT[kind] }
  if (!held?.workId) return null
  const text = withoutHost(groups.get(team, groupId).settings)
  return { id: `${kind}:${held.discussionId}`, kind, text, workId: held.workId }
}

function withoutHost({ unattended }: { unattended: boolean }): Phrase {
  return unattended
    ? say('DSH is not running. This work goes on when you start it.', 'DSH 未在运行。启动后此事项将继续。')
    : say('DSH is not running, and this work waits until you resume it.', 'DSH 未在运行，此事项等待你恢复。')
}

/** One for each provider that runs wait for and that only the human can mend. It stays while a probe is out. */
function providerNeeds(open: DispatchRow[]): Need[] {
  const needs = new Map<string, Need>()
  for (const { id: dispatchId, groupId, agentId, fault } of open) {
    if (!fault || !needsHuman(fault)) continue
    const id = `provider:${groupId}:${fault.provider}`
    const agentIds = [...new Set([...(needs.get(id)?.agentIds ?? []), agentId])]
    needs.set(id, { id, kind: 'provider', text: explainFault(fault), groupId, agentIds, dispatchId })
  }
  return [...needs.values()]
}
