// The human's actions on a work. Each looks up what the rules can't know, and hands them an event.
import { refused } from '../../contract/errors.ts'
import { say } from '../../contract/phrase.ts'
import { headline } from '../../text/clip.ts'
import { callingDispatch } from '../dispatch/caller.ts'
import { cancelDispatches } from '../dispatch/cancel.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { authorFor, postMessage } from '../groups/messages.ts'
import { availableMember, groupOf, groups, membersOf } from '../groups/store.ts'
import { createTask } from '../progress/tasks.ts'
import { checkPredecessor } from './enqueue.ts'
import { hasShell } from './checks.ts'
import { lookAtEvidence } from './look.ts'
import { applyOperations } from './operations.ts'
import { isClosed } from './rules/work.ts'
import { changeWork } from './shell.ts'
import { readStandings } from './standing.ts'
import { assignments, closedWorks, liveWorks, openSteps, works, type WorkRow } from './store.ts'
import { toWork, toWorkSummaries } from './view.ts'

const CLOSED_WORKS_LISTED = 100

export const workHandlers = {
  async 'work.list'({ team }, { groupId }) {
    await readStandings(team, listedWorks(team, groupId))
    const rows = listedWorks(team, groupId)
    return {
      works: toWorkSummaries(
        team,
        groupId,
        rows.toSorted((a, b) => b.number - a.number),
      ),
    }
  },
  async 'work.get'({ team }, { workId }) {
    await readStandings(team, [works.get(team, workId)])
    return toWork(team, works.get(team, workId))
  },
  'work.update': {
    async prepare({ team }, { workId, after, ...edit }) {
      const mayComplete = edit.needsAcceptance === false && works.get(team, workId).needsAcceptance
      const look = mayComplete ? await lookAtEvidence(team, workId) : {}
      return () => {
        changeWork(team, workId, { type: 'edited', ...edit, look })
        const work = works.get(team, workId)
        if (after === undefined || after === work.after) return
        changeWork(team, workId, { type: 'reordered', after, predecessor: checkPredecessor(team, work, after) })
      }
    },
  },
  'work.useCurrentSettings': ({ team }, { workId, revision }) =>
    changeWork(team, workId, { type: 'settings-adopted', revision }),
  'work.answer'({ team, actor }, { workId, revision, text }) {
    const { id } = postMessage(team, {
      groupId: works.get(team, workId).groupId,
      workId,
      author: authorFor(actor),
      text,
    })
    changeWork(team, workId, { type: 'answered', revision, messageId: id, text })
  },
  'work.approvePlan': ({ team }, { workId, revision }) => changeWork(team, workId, { type: 'plan-approved', revision }),
  'work.accept': {
    async prepare({ team }, { workId, revision }) {
      const look = isClosed(works.get(team, workId)) ? {} : await lookAtEvidence(team, workId)
      return () => changeWork(team, workId, { type: 'accepted', revision, at: team.clock.now(), look })
    },
  },
  'work.saveAsTask'({ team }, { workId }) {
    const { groupId, goal } = works.get(team, workId)
    const ownerId = groupOf(team, groupId).leadId
    createTask(team, { groupId, messageId: null, ownerId, title: headline(goal), description: goal })
  },
  'member.command': {
    async prepare(call, { ops }) {
      const { team } = call
      const places = ops.some(({ op }) => op === 'assign' || op === 'draft')
      const members = places ? membersOf(team, groupOf(team, callingDispatch(call).groupId)) : []
      const withShell: string[] = []
      for (const member of members) {
        // A member whose preset is gone fails in its own dispatch, with the reason.
        if (await hasShell(team, callingDispatch(call).groupId, member).catch(() => false)) withShell.push(member.id)
      }
      return () => applyOperations(team, callingDispatch(call), ops, withShell)
    },
  },
  'assignment.update': {
    async prepare({ team }, { assignmentId, revision, ...terms }) {
      const { groupId, workId, ...current } = assignments.get(team, assignmentId)
      const { check, ownerId } = { ...current, ...terms }
      const owner = availableMember(team, groupId, ownerId)
      if (terms.reviewerId) availableMember(team, groupId, terms.reviewerId)
      if (check !== null && !(await hasShell(team, groupId, owner))) {
        throw refused(
          `${owner.name} has no shell tool, and so can't run the check.`,
          `${owner.name} 没有命令行工具，无法运行检查。`,
        )
      }
      return () => changeWork(team, workId, { type: 'terms-set', assignmentId, revision, terms })
    },
  },
  'assignment.move'(call, input) {
    const { team } = call
    const { id, groupId, workId } = assignments.get(team, input.assignmentId)
    const hasRun = dispatches.first(team, "workId = ? AND assignmentId = ? AND state <> 'queued'", workId, id)
    changeWork(team, workId, { type: 'moved', ...input, hasRun: hasRun !== undefined })
    if (input.move !== 'interrupt') return
    const steps = openSteps(team, { groupId, workId }).filter(({ assignmentId }) => assignmentId === id)
    if (steps.length === 0) throw refused('It is not running.', '它当前没有在运行。')
    cancelDispatches(call, steps, say('The human interrupted it.', '已由真人中断。'))
  },
} satisfies Partial<Handlers>

function listedWorks(team: Team, groupId: string): WorkRow[] {
  return [...liveWorks(team, groups.get(team, groupId).id), ...closedWorks(team, groupId, CLOSED_WORKS_LISTED)]
}
