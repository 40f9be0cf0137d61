// What becomes of a finished work: it is committed, sent back with remarks, or discarded.
import type { CommitFailure } from '../../../contract/changes.ts'
import { CohortError, refused } from '../../../contract/errors.ts'
import { say, type Phrase } from '../../../contract/phrase.ts'
import { listed } from '../../../text/clip.ts'
import { restart } from './attempts.ts'
import { reopen } from './completion.ts'
import type { Ending, LandingEvent } from './events.ts'
import { reviveChecks, standingPaths } from './evidence.ts'
import { tell } from './inbox.ts'
import {
  isClosed,
  isPlanned,
  type Assignment,
  type Chore,
  type Decision,
  type Landing,
  type Remark,
  type Work,
} from './work.ts'

type Of<Type extends LandingEvent['type']> = Extract<LandingEvent, { type: Type }>

export const NOT_LANDED: Landing = { draft: null, order: null, commit: null, failure: null, remarks: [], since: 0 }

export function obeyLanding(decision: Decision, event: LandingEvent): void {
  const { work } = decision
  if (event.type === 'discard-asked') return discard(work, event)
  if (work.discarded || work.chores.includes('discard'))
    throw new CohortError('stale', 'This work was discarded.', '此事项已丢弃。')
  return event.type === 'apply-asked' ? askToCommit(work, event) : requestChanges(decision, event)
}

/** Why the work can't be committed, whatever git says. */
export function commitObstacle(work: Pick<Work, 'status' | 'assignments' | 'discarded' | 'chores'>): Phrase | null {
  if (work.discarded) return say('This work was discarded.', '此事项已丢弃。')
  if ((!isClosed(work) && work.status !== 'awaiting-acceptance') || work.chores.includes('rebase'))
    return say('The work has not ended. See it through, or stop it first.', '事项尚未结束。请先让它完成，或停止它。')
  const stuck = work.assignments.find(({ onBranch }) => onBranch === 'to-revert' || onBranch === 'stuck')
  if (!stuck) return null
  return say(
    `The work's branch may still hold what you undid of "${stuck.key}". Request changes to it first.`,
    `事项分支中可能仍有你已撤销的“${stuck.key}”的改动。请先要求修改。`,
  )
}

function askToCommit(work: Work, { order }: Of<'apply-asked'>): void {
  const obstacle = commitObstacle(work)
  if (obstacle) throw refused(obstacle.en, obstacle.zh)
  if (work.active.some(({ kind }) => kind === 'apply')) return
  Object.assign(work.landing, { order, failure: null } satisfies Partial<Landing>)
  addChore(work, 'apply')
}

function discard(work: Work, { commit }: Of<'discard-asked'>): void {
  work.landing.commit ??= commit
  work.chores = work.chores.filter((chore) => chore !== 'rebase' && chore !== 'apply')
  if (work.repository === null) work.discarded = true
  else addChore(work, 'discard')
}

function requestChanges(decision: Decision, { remarks, newBase }: Of<'changes-requested'>): void {
  const { work } = decision
  if (work.chores.includes('apply') || work.chores.includes('rebase'))
    throw refused('The work is being committed or moved. Try again in a moment.', '事项正在提交或迁移，请稍后再试。')
  if (newBase && !isClosed(work) && work.status !== 'awaiting-acceptance')
    throw refused('The work has not ended.', '事项尚未结束。')
  if (newBase && work.repository !== null) {
    work.landing.remarks = remarks
    return addChore(work, 'rebase')
  }
  if (newBase?.isCommitted) work.landing.since = newBase.at
  sendBack(decision, newBase ? [...remarks, ...remarksOnFailure(work)] : remarks)
}

export function endChore(decision: Decision, chore: Chore, { state, committed, conflicts = [] }: Ending): void {
  const { work, effects } = decision
  // A commit that a crash cut off is the human's to ask for again. What else was asked is still wanted.
  if (state === 'interrupted' && (chore === 'rebase' || chore === 'discard')) return
  const isWanted = work.chores.includes(chore)
  work.chores = work.chores.filter((other) => other !== chore)
  if (chore === 'discard') work.discarded ||= state === 'completed'
  if (chore === 'rebase' && state === 'completed' && isWanted) {
    const conflict = conflicts.length > 0 ? ({ kind: 'conflict', files: conflicts } as const) : null
    sendBack(decision, [...work.landing.remarks, ...remarksOn(work, conflict), ...remarksOnFailure(work)])
  }
  if (chore !== 'apply' || !committed) return
  if ('failure' in committed) return void (work.landing.failure = committed.failure)
  if (committed.files.length === 0) return
  work.landing.commit = committed.commit
  work.landing.branch = committed.branch ?? null
  const short = committed.commit?.slice(0, 10)
  effects.push({ type: 'notice', text: say(`Committed as ${short}.`, `已提交为 ${short}。`) })
}

/** The assignment that last changed a file. */
export function ownerOf({ assignments }: Pick<Work, 'assignments'>, path: string): Assignment | undefined {
  return assignments.findLast((each) => isPlanned(each) && standingPaths(each).includes(path))
}

/** A conflict is for the team only where a move has marked it. */
function remarksOnFailure(work: Work): Remark[] {
  const { failure } = work.landing
  return failure?.kind === 'conflict' ? [] : remarksOn(work, failure)
}

function remarksOn(work: Work, failure: CommitFailure | null): Remark[] {
  if (failure === null) return []
  if (failure.kind === 'conflict') {
    return Array.from(
      Map.groupBy(failure.files, (path) => ownerOf(work, path)?.id ?? null),
      ([assignmentId, files]) => ({
        assignmentId,
        text: `The work now builds on the human's newest commit, which conflicts with it in: ${listed(files, 100)}. Resolve the conflict markers there, keeping both sides' intent; the first side is the human's. Where there are none, as in a binary or deleted file, check that your change still holds.`,
      }),
    )
  }
  const what =
    failure.kind === 'hook'
      ? "The human's git hook refused the commit"
      : `On top of the human's newest commit, \`${failure.command}\` fails`
  return [{ assignmentId: null, text: `${what}. Mend the cause in the result:\n${failure.output}` }]
}

/** A remark goes straight to its owner, as one on the whole does where there is only one. The captain places the rest. */
function sendBack({ work }: Decision, remarks: Remark[]): void {
  const planned = work.assignments.filter(isPlanned)
  const takerOf = ({ assignmentId }: Remark): Assignment | undefined =>
    planned.find((each) => each.id === assignmentId || planned.length === 1)
  const wasClosed = isClosed(work)
  if (work.status !== 'queued') reopen(work)
  if (wasClosed) {
    work.status = 'queued'
    reviveChecks(work)
  }
  work.chores = work.chores.filter((chore) => chore !== 'cleanup')
  work.landing = { ...NOT_LANDED, draft: work.landing.commit ? null : work.landing.draft, since: work.landing.since }
  work.failedProofs = 0
  if (work.brief) work.brief.outdated = true
  if (remarks.length === 0)
    return tell(
      work.inbox,
      'The human has moved the work onto their newest commit, with no conflict. "complete" it again.',
      'decision',
    )

  for (const [assignment, own] of Map.groupBy(remarks, takerOf)) {
    const text = own.map((remark) => remark.text).join('\n\n')
    if (!assignment) {
      work.changes.push(text)
      work.inbox.mandate = true
      tell(
        work.inbox,
        'The human has asked for changes: see the last addition to the goal. In one call, "acknowledge" and "assign" them.',
        'change',
      )
      continue
    }
    restart(assignment, `The human sent it back:\n${text}`)
    assignment.objections.push(text)
    assignment.repeats = 0
    tell(work.inbox, `${assignment.key}: the human has sent it back with comments.`)
  }
}

function addChore(work: Work, chore: Chore): void {
  if (!work.chores.includes(chore)) work.chores.push(chore)
}
