// The captain's `draft` and `assign`.
import { refused } from '../../contract/errors.ts'
import type { Lock } from '../../contract/work.ts'
import { groups, memberByHandle } from '../groups/store.ts'
import { notify } from '../notifications.ts'
import type { Team } from '../team.ts'
import { PLAN_WAITS, workNeeds } from './needs.ts'
import { reopen, reorder } from './orders.ts'
import { repeatAssignment } from './settle.ts'
import { assignments, assignmentsOf, checkPassed, moveAssignment, type AssignmentRow, type WorkRow } from './store.ts'

const ASSIGNMENTS_MAX = 200

export interface Order {
  op: 'draft' | 'assign'
  key: string
  owner?: string
  requirements?: string
  after?: string[]
  reviewer?: string
  check?: string
}

type Terms = Pick<AssignmentRow, 'ownerId' | 'reviewerId' | 'requirements' | 'after' | 'check'>

export function findAssignment(team: Team, work: WorkRow, key: string): AssignmentRow | undefined {
  return assignments.first(team, 'workId = ? AND key = ?', work.id, key)
}

/** `withShell` holds the members who could run a check. A field that is left out keeps its value. */
export function placeOrder(team: Team, work: WorkRow, order: Order, withShell: ReadonlySet<string>): void {
  const { groupId } = work
  const existing = findAssignment(team, work, order.key)
  const terms = termsOf(team, groupId, order, existing)
  if (terms.reviewerId === terms.ownerId)
    throw refused(`${order.key}: the reviewer can't be the owner. Name another member.`)
  if (terms.check !== null && !withShell.has(terms.ownerId)) {
    throw refused(
      `${order.key}: a check runs with its owner's shell, and this owner has none. Name another owner, or use a reviewer instead.`,
    )
  }
  const hadPlanWaiting = workNeeds(team, groupId).some(({ kind }) => kind === 'plan')
  const approved = !groups.get(team, groupId).settings.planApproval
  if (existing) changeOrder(team, existing, order, terms, approved)
  else {
    if (assignmentsOf(team, work.id).length >= ASSIGNMENTS_MAX)
      throw refused(`A work has at most ${ASSIGNMENTS_MAX} assignments.`)
    assignments.insert(team, {
      id: team.newId('assignment'),
      groupId,
      workId: work.id,
      key: order.key,
      ...terms,
      state: order.op === 'draft' ? 'draft' : 'pending',
      locks: [],
      held: false,
      approved,
      accepted: false,
      repeats: 0,
      revision: 0,
      result: null,
      checkRun: null,
      review: null,
      paths: [],
      kept: [],
      feedback: null,
      workspace: null,
      checkedTree: null,
    })
  }
  reopen(team, work.id)
  if (!hadPlanWaiting && workNeeds(team, groupId).some(({ kind }) => kind === 'plan'))
    notify(team, groupId, 'approval', PLAN_WAITS)
}

function termsOf(team: Team, groupId: string, order: Order, existing: AssignmentRow | undefined): Terms {
  const ownerId = order.owner ? memberByHandle(team, groupId, order.owner).id : existing?.ownerId
  const requirements = order.requirements ?? existing?.requirements
  if (!ownerId || !requirements) throw refused(`${order.key} is new, so it needs "owner" and "requirements".`)
  return {
    ownerId,
    requirements,
    reviewerId: order.reviewer ? memberByHandle(team, groupId, order.reviewer).id : (existing?.reviewerId ?? null),
    after: [...new Set(order.after ?? existing?.after)],
    check: order.check ?? existing?.check ?? null,
  }
}

function changeOrder(team: Team, existing: AssignmentRow, order: Order, terms: Terms, needsNoApproval: boolean): void {
  const { id, key, state } = existing
  const same = (field: keyof Terms): boolean => String(terms[field]) === String(existing[field])
  const locked = existing.locks.find((field: Lock) => !same(field))
  if (locked) throw refused(`${key}: the human has set its ${locked.replace(/Id$/, '')}. Leave that field out.`)
  if (existing.held || existing.accepted || state === 'needs-human')
    throw refused(`${key} is the human's to decide now. Leave it as it is.`)
  if (order.op === 'draft' && state !== 'draft') throw refused(`${key} is already assigned. Use "assign" to change it.`)
  const sameWork = same('ownerId') && same('requirements') && same('check') && same('after')
  const patch = { ...terms, approved: needsNoApproval || (existing.approved && sameWork) }
  if (order.op === 'draft') return void assignments.update(team, id, { ...patch, revision: existing.revision + 1 })
  if (state === 'needs-decision') {
    const onlyReviewIsLeft =
      sameWork && existing.result?.status === 'done' && (existing.check === null || checkPassed(existing))
    if (onlyReviewIsLeft && existing.repeats < team.config.maxWorkRecoveries) {
      return void moveAssignment(team, id, 'reviewing', { ...patch, repeats: existing.repeats + 1 })
    }
    return repeatAssignment(team, existing, { ...patch, revision: existing.revision + 1 })
  }
  // Saying the same again while it is under way starts nothing.
  if (sameWork && state !== 'draft' && state !== 'done') assignments.update(team, id, patch)
  else reorder(team, existing, { ...patch, feedback: null })
}

/** Refuses a plan whose `after` names an unknown key or goes round in a circle. */
export function checkDependencies(team: Team, work: WorkRow): void {
  const all = new Map(assignmentsOf(team, work.id).map((assignment) => [assignment.key, assignment]))
  const cleared = new Set<string>()
  const visit = (key: string, path: string[]): void => {
    if (path.includes(key)) throw refused(`"after" goes round in a circle: ${[...path, key].join(' → ')}.`)
    const assignment = all.get(key)
    if (!assignment)
      throw refused(
        `${path.at(-1)}: "after" names the unknown key "${key}". The keys are: ${[...all.keys()].join(', ')}.`,
      )
    if (cleared.has(key)) return
    for (const earlier of assignment.after) visit(earlier, [...path, key])
    cleared.add(key)
  }
  for (const key of all.keys()) visit(key, [])
}
