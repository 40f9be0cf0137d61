import type { Ground, Need } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { failuresOf, passes } from '../../contract/proof.ts'
import type { Team } from '../dispatch/team.ts'
import { explainDecision } from './grounds.ts'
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
        ...haltNeeds(workId, work.inbox, () => work.settings.captainId).map((halt) => ({
          ...halt,
          grounds: unfinishedResults(work),
        })),
        // An assignment that allows no move waits for a call to be confirmed, which is a need already.
        ...waitsFor(work)
          .map((waiting) => toNeed(team, work, waiting))
          .filter(({ assignment }) => assignment?.moves.length !== 0),
      ]
      return needs.map((need) => ({ ...need, workId }))
    })
  return [...own, ...ofWorks].map((need) => ({ ...need, groupId }))
}

function haltNeeds(id: string, { captain }: Inbox, captainId: () => string): GroupNeed[] {
  return captain.is === 'halted' ? [need('halted', id, captain.reason, [captainId()])] : []
}

/** What the captain has left undecided. */
function unfinishedResults({ assignments }: Work): Ground[] {
  return assignments.flatMap(({ state, result }) =>
    state === 'needs-decision' && result?.summary ? [{ kind: 'words', markdown: result.summary } as const] : [],
  )
}

function toNeed(team: Team, work: Work, waiting: Waiting): GroupNeed {
  const { id, question, settings, revision } = work
  switch (waiting.for) {
    case 'predecessor':
      return need('predecessor', id, predecessorLost(work), [])
    case 'command-mode': {
      const text = say(
        'This work waits until the group is in command mode again.',
        '此事项需等群切回指挥模式后才能继续。',
      )
      return need('queue', id, text, [])
    }
    case 'answer':
      return need('question', id, say(question ?? '', question ?? ''), [settings.captainId])
    case 'acceptance':
      return { ...need('acceptance', id, askForAcceptance(work), []), grounds: doubtsAbout(work), revision }
    case 'plan-approval': {
      const assignments = waiting.assignments.map(({ key, ownerId, requirements, check }) => ({
        key,
        ownerId,
        requirements,
        check,
      }))
      const owners = [...new Set(assignments.map(({ ownerId }) => ownerId))]
      return { ...need('plan', id, PLAN_WAITS, owners), grounds: [{ kind: 'plan', assignments }], revision }
    }
    case 'decision':
    case 'release': {
      const { assignment } = waiting
      const { key, ownerId } = assignment
      const { text, grounds, moves }: ReturnType<typeof explainDecision> =
        waiting.for === 'release'
          ? { text: say(`You are holding "${key}".`, `“${key}”已被你搁置。`), moves: ['release'] }
          : explainDecision(team, assignment)
      return {
        ...need('assignment', assignment.id, text, [ownerId]),
        grounds,
        assignment: { id: assignment.id, key, moves },
        revision: assignment.revision,
      }
    }
  }
}

/** The checks that fail on the result, or else those that fail with the tests as the human knew them. */
function doubtsAbout({ proof, round }: Work): Ground[] {
  if (proof?.round !== round || !proof.result) return []
  if (!passes(proof.result)) return failuresOf(proof.result).map((run) => ({ kind: 'output', run }))
  const caption = say('With the tests as they were:', '换回原有的测试后：')
  return proof.knownTests ? failuresOf(proof.knownTests).map((run) => ({ kind: 'output', run, caption })) : []
}

function need(kind: Need['kind'], id: string, text: Phrase, agentIds: string[]): GroupNeed {
  return { id: `${kind}:${id}`, kind, text, agentIds }
}
