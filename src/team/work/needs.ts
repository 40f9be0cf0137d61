import type { Need } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { groups } from '../groups/store.ts'
import type { Team } from '../team.ts'
import { assignmentsOf, currentWork } from './store.ts'

export const PLAN_WAITS = say('The plan waits for your approval.', '计划等待你批准。')

export function workNeeds(team: Team, groupId: string): Need[] {
  const work = currentWork(team, groupId)
  if (!work) return []
  const { leadId, planApproval, mode } = groups.get(team, groupId).settings
  const all = assignmentsOf(team, work.id)
  const needs: Need[] = []
  const add = (kind: Need['kind'], id: string, text: Phrase, agentIds: string[]): void => {
    needs.push({ id: `${kind}:${id}`, kind, text, groupId, agentIds: [...new Set(agentIds)], workId: work.id })
  }
  if (mode !== 'command') {
    add(
      'assignment',
      work.id,
      say('This work waits until the group is in command mode again.', '此事项需等群切回指挥模式后才能继续。'),
      [],
    )
  }
  if (work.question !== null) add('question', work.id, say(work.question, work.question), [leadId])
  if (work.status === 'awaiting-acceptance')
    add('acceptance', work.id, say('The work awaits your acceptance.', '事项等待你验收。'), [])
  const unapproved = all.filter(({ state, approved }) => planApproval && state === 'pending' && !approved)
  if (unapproved.length > 0)
    add(
      'plan',
      work.id,
      PLAN_WAITS,
      unapproved.map(({ ownerId }) => ownerId),
    )
  for (const { id, key, state, held, ownerId } of all) {
    if (state === 'needs-human')
      add('assignment', id, say(`"${key}" needs your decision.`, `“${key}”需要你来决定。`), [ownerId])
    else if (held && state !== 'done' && state !== 'draft')
      add('assignment', id, say(`You are holding "${key}".`, `“${key}”已被你搁置。`), [ownerId])
  }
  return needs
}
