// What the human can do to a work. Each override touches one thing; the captain is told, and the rest goes on.
import { isDeepStrictEqual } from 'node:util'
import { CohortError, refused } from '../../../contract/errors.ts'
import { say } from '../../../contract/phrase.ts'
import type { Lock, Move } from '../../../contract/work.ts'
import { claimsDone, isStuck, isVerifying, restart, verify } from './attempts.ts'
import { closeAsAccepted, reopen } from './completion.ts'
import type { HumanEvent } from './events.ts'
import { basisOf, hasOutdatedCheck, outdateByLook } from './evidence.ts'
import { call, tell } from './inbox.ts'
import { needsProof } from './verdict.ts'
import { byId, isBusy, isClosed, type Assignment, type Decision, type Work } from './work.ts'

type Of<Type extends HumanEvent['type']> = Extract<HumanEvent, { type: Type }>

export function obeyHuman(decision: Decision, event: HumanEvent): void {
  const { work } = decision
  const acceptsResult = event.type === 'accepted' && work.status === 'completed'
  if (isClosed(work) && !acceptsResult) throw new CohortError('stale', 'This work has ended.', '此事项已结束。')
  const { revision } = 'assignmentId' in event ? byId(work, event.assignmentId) : work
  if (revision !== (event.revision ?? revision)) {
    throw new CohortError(
      'stale',
      'This has changed since you opened it. Look at it again, then save.',
      '自你打开以来，此内容已有变化。请重新查看后再保存。',
    )
  }
  if ('look' in event && event.look && !isClosed(work)) outdateByLook(work, event.look)
  switch (event.type) {
    case 'edited':
      return edit(work, event)
    case 'answered':
      return answer(work, event)
    case 'reordered':
      return comeAfter(work, event)
    case 'plan-approved':
      for (const assignment of work.assignments) assignment.approved = true
      return
    case 'settings-adopted':
      return adoptSettings(work)
    case 'accepted':
      return accept(decision, event)
    case 'terms-set':
      return setTerms(work, byId(work, event.assignmentId), event.terms)
    case 'moved': {
      const assignment = byId(work, event.assignmentId)
      MOVES[event.move].apply(work, assignment, event)
      return tell(work.inbox, `${assignment.key}: the human ${MOVES[event.move].told}.`)
    }
  }
}

function edit(work: Work, { goal = work.goal, needsAcceptance = work.needsAcceptance }: Of<'edited'>): void {
  work.needsAcceptance = needsAcceptance
  if (goal === work.goal) return
  work.goal = goal
  if (work.status !== 'queued') reopen(work)
  // No captain has seen the earlier wording.
  else if (work.assignments.length === 0) return
  tell(work.inbox, 'The human has edited the goal. Check the plan against it.', 'change')
  call(work.inbox, null, false)
}

function adoptSettings(work: Work): void {
  const { project } = work.settings
  // What the human chose for this one work stands, unless the group's choice has changed.
  if (project.needsAcceptance !== work.project.needsAcceptance) work.needsAcceptance = project.needsAcceptance
  if (!isDeepStrictEqual({ ...work.project, needsAcceptance: project.needsAcceptance }, project)) work.round++
  work.project = project
}

/** Once it has begun on its predecessor's result, all that can change is that it no longer waits for that one. */
function comeAfter(work: Work, { after, predecessor }: Of<'reordered'>): void {
  const hasBegun = work.status !== 'queued' || work.assignments.length > 0
  if (hasBegun && after !== work.after && (after !== null || work.predecessor !== 'abandoned'))
    throw refused("This work has started, so what it comes after can't change.", '此事项已开始，不能再更改其前置事项。')
  Object.assign(work, { after, predecessor } satisfies Partial<Work>)
}

function answer(work: Work, { messageId, text }: Of<'answered'>): void {
  if (work.question === null)
    throw new CohortError('stale', 'The captain has no open question.', '队长当前没有待回答的问题。')
  work.changes.push(`${work.question}\n→ ${text}`)
  Object.assign(work, { question: null, missing: null })
  work.inbox.mandate = true
  tell(work.inbox, `The human has answered your question in message ${messageId}.`, 'decision')
  call(work.inbox, messageId, true)
}

/** Acceptance is a record of its own. It ends a work that waits for it once no check is outdated, and a completed one can get it too. */
function accept(decision: Decision, { at }: Of<'accepted'>): void {
  const { work, effects } = decision
  if (work.acceptedAt !== null) return
  work.acceptedAt = at
  if (work.status === 'completed') return closeAsAccepted(decision)
  if (work.status !== 'awaiting-acceptance')
    throw refused('The captain has not completed this work yet.', '队长尚未完成此事项。')
  if (work.inbox.requests.length > 0 || work.active.some(({ kind }) => kind === 'captain'))
    throw refused('The captain is still dealing with your last message.', '队长仍在处理你的上一条消息。')
  if (!work.assignments.some(hasOutdatedCheck) && !needsProof(work)) return closeAsAccepted(decision)
  work.status = 'completing'
  const text = say(
    'Files have changed since the checks ran, so they run again. Your acceptance takes effect if they pass.',
    '检查之后文件有改动，将重新运行检查。通过后你的验收即生效。',
  )
  effects.push({ type: 'notice', text })
}

/** New requirements take the attempt's basis away, and a new check or reviewer its evidence. That needs nothing here. */
function setTerms(work: Work, assignment: Assignment, terms: Of<'terms-set'>['terms']): void {
  const set = Object.keys(terms) as Lock[]
  const changed = set.filter((term) => terms[term] !== assignment[term])
  Object.assign(assignment, terms, { locks: [...new Set([...assignment.locks, ...set])] })
  if (assignment.reviewerId === assignment.ownerId)
    throw refused("The reviewer can't be the owner.", '审查者不能是负责人本人。')
  if (changed.length === 0) return
  tell(work.inbox, `${assignment.key}: the human has set its ${changed.join(' and ').replaceAll('Id', '')}.`)
  if (changed.includes('check')) assignment.checkRun = null
  if (changed.includes('requirements')) assignment.objections = []

  const hasNewOwner = changed.includes('ownerId')
  if (isStuck(assignment)) {
    assignment.repeats = 0
    if (claimsDone(assignment) && !hasNewOwner) verify(assignment)
    else restart(assignment, null)
  } else if (assignment.state === 'running' && hasNewOwner) restart(assignment, assignment.feedback)
}

const MOVES: Record<Move, { told: string; apply(work: Work, assignment: Assignment, event: Of<'moved'>): void }> = {
  hold: { told: 'is holding it', apply: (_work, assignment) => void (assignment.held = true) },
  release: { told: 'has released it', apply: (_work, assignment) => void (assignment.held = false) },
  'hand-back': { told: 'has handed it back to you', apply: (_work, assignment) => void (assignment.locks = []) },
  // The run's end, which follows, says what becomes of the assignment.
  interrupt: { told: 'has interrupted its run', apply() {} },
  'send-back': {
    told: 'has sent it back for rework',
    apply(_work, assignment, { reason }) {
      if (!isVerifying(assignment) && !isStuck(assignment))
        throw refused('It has no result to send back.', '它还没有可退回的结果。')
      const { feedback } = assignment
      restart(
        assignment,
        reason ? `The human sent it back:\n${reason}` : (feedback ?? 'The human sent it back for rework.'),
      )
      if (reason) assignment.objections.push(reason)
      Object.assign(assignment, { repeats: 0, approved: true })
    },
  },
  accept: {
    told: 'has accepted it as it is',
    apply(work, assignment) {
      if (isBusy(work, assignment) || (!isVerifying(assignment) && !isStuck(assignment))) {
        throw refused(
          'Only an assignment that has run and is at rest can be accepted.',
          '只能验收已运行且当前未在运行的分工。',
        )
      }
      verify(assignment)
      const basis = basisOf(work, assignment)
      Object.assign(assignment, { basis, accepted: true, approved: true, held: false, undoneRuns: [] })
    },
  },
  delete: {
    told: 'has deleted it; do not make it again',
    apply(work, assignment, { hasRun }) {
      const { key, requirements } = assignment
      if (hasRun) throw refused("It has run, so it can't be deleted.", '它已经运行过，不能删除。')
      const dependent = work.assignments.find(({ after }) => after.includes(key))
      if (dependent) throw refused(`"${dependent.key}" comes after it.`, `“${dependent.key}”依赖于它。`)
      work.assignments = work.assignments.filter((other) => other !== assignment)
      work.deleted.push({ key, requirements })
    },
  },
}
