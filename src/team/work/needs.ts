import type { Need } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import type { Team } from '../dispatch/team.ts'
import { PLAN_WAITS, predecessorLost } from './rules/decide.ts'
import { askForAcceptance } from './rules/verdict-words.ts'
import { waitsFor, type Waiting } from './rules/wanted.ts'
import { asPredecessor, type Inbox, type Work } from './rules/work.ts'
import { liveWorks, loadInbox, loadWork, settingsOf, works, type WorkRow } from './store.ts'

type GroupNeed = Omit<Need, 'groupId'>

/** What a group's captain and works wait for the human to do. */
export function workNeeds(team: Team, groupId: string): Need[] {
  const own = haltNeeds(groupId, loadInbox(team, { groupId, workId: null }), () => settingsOf(team, groupId).captainId)
  const mayWait = ({ status, after }: WorkRow): boolean =>
    status !== 'queued' || asPredecessor(works.find(team, after)) === 'abandoned'
  const ofWorks = liveWorks(team, groupId)
    .filter(mayWait)
    .flatMap(({ id: workId }) => {
      const work = loadWork(team, workId)
      const needs = [
        ...haltNeeds(workId, work.inbox, () => work.settings.captainId),
        ...waitsFor(work).map((waiting) => toNeed(work, waiting)),
      ]
      return needs.map((need) => ({ ...need, workId }))
    })
  return [...own, ...ofWorks].map((need) => ({ ...need, groupId }))
}

function haltNeeds(id: string, { captain }: Inbox, captainId: () => string): GroupNeed[] {
  return captain.is === 'halted' ? [need('halted', id, captain.reason, [captainId()])] : []
}

function toNeed(work: Work, waiting: Waiting): GroupNeed {
  const { id, question, settings } = work
  switch (waiting.for) {
    case 'predecessor':
      return need('predecessor', id, predecessorLost(work), [])
    case 'command-mode': {
      const text = say(
        'This work waits until the group is in command mode again.',
        '此事项需等群切回指挥模式后才能继续。',
      )
      return need('assignment', id, text, [])
    }
    case 'answer':
      return need('question', id, say(question ?? '', question ?? ''), [settings.captainId])
    case 'acceptance':
      return need('acceptance', id, askForAcceptance(work), [])
    case 'plan-approval':
      return need('plan', id, PLAN_WAITS, [...new Set(waiting.assignments.map(({ ownerId }) => ownerId))])
    case 'decision':
    case 'release': {
      const { id: assignmentId, key, state, ownerId } = waiting.assignment
      const text =
        waiting.for === 'release'
          ? say(`You are holding "${key}".`, `“${key}”已被你搁置。`)
          : state === 'undone'
            ? say(
                `You undid "${key}". Send it back, or accept it as it is.`,
                `你撤销了“${key}”。请将其退回，或按现状验收。`,
              )
            : say(`"${key}" needs your decision.`, `“${key}”需要你来决定。`)
      return need('assignment', assignmentId, text, [ownerId])
    }
  }
}

function need(kind: Need['kind'], id: string, text: Phrase, agentIds: string[]): GroupNeed {
  return { id: `${kind}:${id}`, kind, text, agentIds }
}
