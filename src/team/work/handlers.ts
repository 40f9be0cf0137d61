// What the human can do to a work. Each override touches one thing; the captain is told, and the rest goes on.
import { CohortError, refused } from '../../contract/errors.ts'
import type { Parsed } from '../../contract/index.ts'
import { say } from '../../contract/phrase.ts'
import type { Lock } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { cancelDispatches } from '../dispatch/cancel.ts'
import { dispatches, openDispatches } from '../dispatch/store.ts'
import { realFolder } from '../files/folders.ts'
import { postMessage } from '../groups/messages.ts'
import { authorFor } from '../groups/send.ts'
import { availableMember, groupOf, groups } from '../groups/store.ts'
import { createTask } from '../progress/tasks.ts'
import { asMember } from '../sessions/overrides.ts'
import { profileFor } from '../sessions/profile.ts'
import { whileHolding } from '../dispatch/snapshots.ts'
import type { Call, Handlers, Team } from '../team.ts'
import { advanceWork, closeWork, isBusy, withdrawQueued } from './advance.ts'
import { wakeForHuman } from './captain.ts'
import { hasShell } from './evidence.ts'
import { amend, reopen, reorder } from './orders.ts'
import {
  assignments,
  assignmentsOf,
  inputs,
  moveAssignment,
  reviseWork,
  tellCaptain,
  works,
  type AssignmentRow,
  type WorkRow,
} from './store.ts'
import { toWork, toWorkSummary } from './view.ts'
import { branchOf } from './worktrees.ts'

export const workHandlers = {
  'work.list': ({ team }, { groupId }) => ({
    works: works
      .where(team, 'groupId = ? ORDER BY rowid DESC LIMIT 100', groups.get(team, groupId).id)
      .map((work) => toWorkSummary(team, work)),
  }),
  'work.get': ({ team }, { workId }) => toWork(team, works.get(team, workId)),
  'work.update'({ team }, { workId, revision, goal, needsAcceptance }) {
    const work = openWork(team, workId, revision)
    reviseWork(team, workId, { goal, needsAcceptance })
    if (goal === undefined || goal === work.goal) return
    reopen(team, workId)
    tellCaptain(team, work.groupId, 'The human has edited the goal. Check the plan against it.', 'urgent')
    advanceWork(team, work.groupId)
  },
  'work.answer'({ team, actor }, { workId, revision, text }) {
    const { groupId, question, changes } = openWork(team, workId, revision)
    if (question === null)
      throw new CohortError('stale', 'The captain has no open question.', '队长当前没有待回答的问题。')
    const message = postMessage(team, { groupId, author: authorFor(actor), text })
    reviseWork(team, workId, { question: null, missing: null, changes: [...changes, `${question}\n→ ${text}`] })
    tellCaptain(team, groupId, `The human has answered your question in message ${message.id}.`, 'urgent')
    wakeForHuman(team, groupOf(team, groupId), message.id)
  },
  'work.approvePlan'({ team }, { workId, revision }) {
    const { groupId } = openWork(team, workId, revision)
    for (const { id } of assignmentsOf(team, workId)) assignments.update(team, id, { approved: true })
    advanceWork(team, groupId)
  },
  'work.accept'({ team }, { workId, revision }) {
    const work = openWork(team, workId, revision)
    if (work.status !== 'awaiting-acceptance')
      throw refused('This work does not await acceptance.', '此事项不在待验收状态。')
    if (openDispatches(team, work.groupId).length > 0 || inputs.first(team, 'groupId = ?', work.groupId)) {
      throw refused('The captain is still dealing with your last message.', '队长仍在处理你的上一条消息。')
    }
    for (const { id, state } of assignmentsOf(team, workId))
      if (state === 'done') assignments.update(team, id, { accepted: true })
    closeWork(team, works.update(team, workId, { acceptedAt: team.clock.now() }), 'completed')
  },
  'work.saveAsTask'({ team }, { workId }) {
    const { groupId, goal } = works.get(team, workId)
    createTask(team, {
      groupId,
      messageId: null,
      ownerId: groupOf(team, groupId).leadId,
      title: headline(goal),
      description: goal,
    })
  },
  'work.apply': {
    async prepare({ team }, { workId }) {
      const work = works.get(team, workId)
      const { repository } = work
      const branch = branchOf(work)
      if (repository === null || branch === null)
        throw refused(
          'This work used no worktrees, so there is nothing to apply.',
          '此事项未使用工作树，没有可应用的内容。',
        )
      const files = await whileHolding(team, realFolder(repository), () => team.worktrees.apply(repository, branch))
      return () => {
        reviseWork(team, workId, { applied: true })
        return { files }
      }
    },
  },
  'assignment.update': {
    async prepare({ team }, { assignmentId, revision, ...patch }) {
      const { groupId, check, ownerId } = assignments.get(team, assignmentId)
      const owner = availableMember(team, groupId, patch.ownerId ?? ownerId)
      if (
        check !== null &&
        !(await hasShell(team, profileFor(team, asMember(team, groupId, owner), 'worker', owner.workspace)))
      ) {
        throw refused(
          `${owner.name} has no shell tool, and so can't run the check.`,
          `${owner.name} 没有命令行工具，无法运行检查。`,
        )
      }
      return () => updateAssignment(team, openAssignment(team, assignmentId, revision), patch)
    },
  },
  'assignment.move'(call, { assignmentId, revision, move, reason }) {
    const assignment = openAssignment(call.team, assignmentId, revision)
    tellCaptain(call.team, assignment.groupId, `${assignment.key}: the human ${MOVES[move].told}.`)
    MOVES[move].apply(call, assignment, reason)
    reviseWork(call.team, assignment.workId)
    advanceWork(call.team, assignment.groupId)
  },
} satisfies Partial<Handlers>

interface Move {
  told: string
  apply(call: Call, assignment: AssignmentRow, reason?: string): void
}

const MOVES: Record<Parsed<'assignment.move'>['move'], Move> = {
  hold: {
    told: 'is holding it',
    apply({ team }, assignment) {
      withdrawQueued(team, assignment)
      assignments.update(team, assignment.id, { held: true })
    },
  },
  release: { told: 'has released it', apply: ({ team }, { id }) => void assignments.update(team, id, { held: false }) },
  'hand-back': {
    told: 'has handed it back to you',
    apply: ({ team }, { id }) => void assignments.update(team, id, { locks: [] }),
  },
  'send-back': {
    told: 'has sent it back for rework',
    apply({ team }, assignment, reason) {
      if (['draft', 'pending', 'running'].includes(assignment.state))
        throw refused('It has no result to send back.', '它还没有可退回的结果。')
      const feedback = reason
        ? `The human sent it back:\n${reason}`
        : (assignment.feedback ?? 'The human sent it back for rework.')
      reorder(team, assignment, { feedback, repeats: 0, approved: true })
    },
  },
  interrupt: {
    told: 'has interrupted its run',
    apply(call, { groupId, id }) {
      const runs = openDispatches(call.team, groupId).filter(({ assignmentId }) => assignmentId === id)
      if (runs.length === 0) throw refused('It is not running.', '它当前没有在运行。')
      cancelDispatches(call, runs, say('The human interrupted it.', '已由真人中断。'))
    },
  },
  accept: {
    told: 'has accepted it as it is',
    apply({ team }, assignment) {
      const { id, state } = assignment
      if (isBusy(team, assignment) || state === 'draft' || state === 'pending') {
        throw refused(
          'Only an assignment that has run and is at rest can be accepted.',
          '只能验收已运行且当前未在运行的分工。',
        )
      }
      moveAssignment(team, id, state === 'done' || state === 'merging' ? state : 'reviewing', {
        accepted: true,
        held: false,
      })
    },
  },
  delete: {
    told: 'has deleted it; do not make it again',
    apply({ team }, assignment) {
      const { id, key, workId } = assignment
      withdrawQueued(team, assignment)
      if (dispatches.first(team, 'workId = ? AND assignmentId = ?', workId, id))
        throw refused("It has run, so it can't be deleted.", '它已经运行过，不能删除。')
      const dependent = assignmentsOf(team, workId).find(({ after }) => after.includes(key))
      if (dependent) throw refused(`"${dependent.key}" comes after it.`, `“${dependent.key}”依赖于它。`)
      assignments.remove(team, 'id = ?', id)
    },
  },
}

function updateAssignment(team: Team, assignment: AssignmentRow, patch: Partial<Pick<AssignmentRow, Lock>>): void {
  const { groupId, key } = assignment
  const next = { ...assignment, ...patch }
  if (patch.reviewerId) availableMember(team, groupId, patch.reviewerId)
  if (next.reviewerId === next.ownerId) throw refused("The reviewer can't be the owner.", '审查者不能是负责人本人。')
  const changed = (Object.keys(patch) as Lock[]).filter((field) => next[field] !== assignment[field])
  const locks = [...new Set([...assignment.locks, ...(Object.keys(patch) as Lock[])])]
  if (changed.every((field) => field === 'reviewerId')) {
    if (assignment.state === 'reviewing') withdrawQueued(team, assignment)
    assignments.update(team, assignment.id, { ...patch, locks })
    if (changed.length > 0) reopen(team, assignment.workId)
  } else amend(team, assignment, { ...patch, locks })
  if (changed.length > 0)
    tellCaptain(team, groupId, `${key}: the human has set its ${changed.join(' and ').replaceAll('Id', '')}.`)
  advanceWork(team, groupId)
}

function openWork(team: Team, workId: string, revision?: number): WorkRow {
  const work = works.get(team, workId)
  if (work.lastMessageId !== null) throw new CohortError('stale', 'This work has ended.', '此事项已结束。')
  requireRevision(work.revision, revision)
  return work
}

function openAssignment(team: Team, assignmentId: string, revision?: number): AssignmentRow {
  const assignment = assignments.get(team, assignmentId)
  openWork(team, assignment.workId)
  requireRevision(assignment.revision, revision)
  return assignment
}

function requireRevision(current: number, seen: number | undefined): void {
  if (seen === undefined || seen === current) return
  throw new CohortError(
    'stale',
    'This has changed since you opened it. Look at it again, then save.',
    '自你打开以来，此内容已有变化。请重新查看后再保存。',
  )
}
