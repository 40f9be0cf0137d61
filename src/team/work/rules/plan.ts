// The captain's `draft`, `assign` and `drop`.
import { isDeepStrictEqual } from 'node:util'
import { refused } from '../../../contract/errors.ts'
import { claimsDone, endAttempt, isStuck, repeat, restart, verify } from './attempts.ts'
import { reopen } from './completion.ts'
import type { Order, Terms } from './events.ts'
import { hasLostItsBasis } from './evidence.ts'
import { byKey, isPlanned, type Assignment, type Decision, type Work } from './work.ts'

const ASSIGNMENTS_MAX = 200

type Placing = Extract<Order, { op: 'draft' | 'assign' }>

export function placeOrder(decision: Decision, order: Placing): void {
  const { work } = decision
  const { key, withShell } = order
  const existing = byKey(work, key)
  const terms = termsOf(order, existing)
  if (terms.reviewerId === terms.ownerId) throw refused(`${key}: the reviewer can't be the owner. Name another member.`)
  if (terms.check !== null && !withShell.includes(terms.ownerId)) {
    throw refused(
      `${key}: a check runs with its owner's shell, and this owner has none. Name another owner, or use a reviewer instead.`,
    )
  }
  if (existing) changeOrder(decision, existing, order.op, terms)
  else addAssignment(work, order, terms)
  reopen(work)
}

export function drop(work: Work, key: string): void {
  const assignment = byKey(work, key)
  if (!assignment) throw refused(`There is no assignment "${key}". ${keysOf(work)}`)
  const { state, locks, paths } = assignment
  if (state === 'dropped') return
  if (state === 'done')
    throw refused(
      `${key} is done, so it can't be dropped. Leave that "drop" out. If its changes must go, "assign" a new key whose requirements are to take them out.`,
    )
  requireCaptainsSay(work, assignment)
  // Otherwise a result could get round its check and review, and leave its files in the work.
  const mayHaveWritten = paths.length > 0 || (state !== 'draft' && state !== 'pending' && state !== 'needs-decision')
  if (!work.inbox.mandate && (locks.length > 0 || mayHaveWritten))
    throw refused(
      `${key} has begun, or has terms that the human set, so it is dropped only at the human's word. "ask".`,
    )
  endAttempt(assignment, 'dropped')
}

/** Refuses a plan whose `after` names an unknown or dropped key, or goes round in a circle. */
export function checkDependencies(work: Work): void {
  const cleared = new Set<string>()
  const visit = (assignment: Assignment, path: string[]): void => {
    const { key, after } = assignment
    if (path.includes(key)) throw refused(`"after" goes round in a circle: ${[...path, key].join(' → ')}.`)
    if (cleared.has(key)) return
    for (const earlier of after) {
      const predecessor = byKey(work, earlier)
      if (!predecessor) throw refused(`${key}: "after" names the unknown key "${earlier}". ${keysOf(work)}`)
      if (predecessor.state === 'dropped' && isPlanned(assignment))
        throw refused(
          `${key} comes after the dropped "${earlier}". In the same call, drop it or assign it a new "after".`,
        )
      visit(predecessor, [...path, key])
    }
    cleared.add(key)
  }
  for (const assignment of work.assignments) visit(assignment, [])
}

function termsOf({ key, terms }: Placing, existing: Assignment | undefined): Terms {
  const ownerId = terms.ownerId ?? existing?.ownerId
  const requirements = terms.requirements ?? existing?.requirements
  if (!ownerId || !requirements) throw refused(`${key} is new, so it needs "owner" and "requirements".`)
  return {
    ownerId,
    requirements,
    reviewerId: terms.reviewerId ?? existing?.reviewerId ?? null,
    after: [...new Set(terms.after ?? existing?.after)],
    check: terms.check ?? existing?.check ?? null,
  }
}

function addAssignment(work: Work, { op, id, key }: Placing, terms: Terms): void {
  const deleted = work.deleted.find((each) => each.key === key || each.requirements === terms.requirements)
  if (deleted && !work.inbox.mandate) throw refused(`The human has deleted "${deleted.key}". Plan without it.`)
  if (work.assignments.length >= ASSIGNMENTS_MAX) throw refused(`A work has at most ${ASSIGNMENTS_MAX} assignments.`)
  work.deleted = work.deleted.filter((each) => each !== deleted)
  work.assignments.push({
    id,
    groupId: work.groupId,
    workId: work.id,
    key,
    ...terms,
    state: op === 'draft' ? 'draft' : 'pending',
    locks: [],
    held: false,
    approved: !work.settings.planApproval,
    accepted: false,
    repeats: 0,
    revision: 0,
    attempt: 0,
    basis: null,
    escalation: null,
    result: null,
    checkRun: null,
    setup: null,
    review: null,
    paths: [],
    kept: [],
    feedback: null,
    undoneRuns: [],
    undonePaths: [],
    objections: [],
    onBranch: 'nothing',
    workspace: null,
    checkedTree: null,
    reviewedFiles: null,
  })
}

/** New requirements and predecessors need nothing here: they take the attempt's basis away. */
function changeOrder(decision: Decision, assignment: Assignment, op: Placing['op'], terms: Terms): void {
  const { work } = decision
  const { key, state, feedback } = assignment
  const changed = (Object.keys(terms) as (keyof Terms)[]).filter(
    (term) => !isDeepStrictEqual(terms[term], assignment[term]),
  )
  const locked = assignment.locks.find((term) => changed.includes(term))
  if (locked) throw refused(`${key}: the human has set its ${locked.replace(/Id$/, '')}. Leave that field out.`)
  requireCaptainsSay(work, assignment)
  if (op === 'draft' && state !== 'draft') throw refused(`${key} is already assigned. Use "assign" to change it.`)
  Object.assign(assignment, terms)
  if (changed.includes('requirements') && work.inbox.mandate) assignment.objections = []
  if (changed.some((term) => term !== 'reviewerId')) assignment.approved = !work.settings.planApproval
  if (op === 'draft') return

  const hasNewOwner = changed.includes('ownerId')
  const resultStands = claimsDone(assignment) && !hasNewOwner && !hasLostItsBasis(work, assignment)
  if (state === 'needs-decision') {
    if (!resultStands || assignment.repeats >= work.settings.repeatsMax) return repeat(decision, assignment, feedback)
    assignment.repeats++
    verify(assignment)
  } else if (isStuck(assignment)) {
    assignment.repeats = 0
    if (resultStands && changed.length > 0) verify(assignment)
    else restart(assignment, changed.length > 0 ? null : feedback)
  } else if (!isPlanned(assignment) || hasNewOwner || (state === 'done' && changed.length === 0))
    restart(assignment, null)
  // Saying the same again while it is under way starts nothing.
}

function requireCaptainsSay({ inbox }: Work, assignment: Assignment): void {
  const { key, state, held, accepted, escalation, onBranch } = assignment
  if (held || accepted || escalation === 'unknown-effects' || (state === 'undone' && onBranch === 'stuck'))
    throw refused(`${key} is the human's to decide now. Leave it as it is.`)
  if ((state === 'needs-human' || state === 'undone') && !inbox.mandate)
    throw refused(`${key} is the human's to decide now. Change it only in the turn that takes up the human's change.`)
}

function keysOf({ assignments }: Work): string {
  if (assignments.length === 0) return 'This work has none yet.'
  return `The keys are: ${assignments.map(({ key }) => key).join(', ')}.`
}
