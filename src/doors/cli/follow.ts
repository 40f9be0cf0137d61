// Follows one work until it has ended, or can't go on without the human.
import { toCohortError } from '../../contract/errors.ts'
import { needsHuman } from '../../contract/faults.ts'
import { isOpen, type Dispatch, type GroupStatus, type Message, type Need } from '../../contract/groups.ts'
import { describeOutage, standstillOf } from '../../contract/standstill.ts'
import type { Work, WorkSummary } from '../../contract/work.ts'
import { durationPhrase } from '../../text/duration.ts'
import { askInPlace, canReplyTo, needWithReplies } from './ask.ts'
import { Changes, isMoving } from './changes.ts'
import { EXIT } from './exit.ts'
import { nameHere, namesOf, type NameOf } from './naming.ts'
import { nameOfNeed, needLines } from './needs.ts'
import { note, print, remark, showProgress, styled } from './output.ts'
import { commitWork } from './review.ts'
import type { Session } from './session.ts'
import { Transcript } from './transcript.ts'
import { activityOf, hasEnded, nextSteps, outcomeOf, rebaseStep } from './work-lines.ts'

const MESSAGES_A_PAGE = 500

export interface Following {
  /** Commit a result that gives status 0. */
  commit?: boolean
  /** In milliseconds. The work is then stopped. */
  timeout?: number
  /** The last message that need not be shown. */
  after?: number
}

type Place = Pick<WorkSummary, 'id' | 'groupId'>

/** Gives the exit status. */
export async function followWork(
  session: Session,
  place: Place,
  { commit, timeout, after }: Following,
): Promise<number> {
  const { remote, json } = session
  const workId = place.id
  const stop = async (why: string): Promise<void> => {
    await remote.call('work.stop', { workId })
    note([styled('yellow', `${why} What it has changed is kept.`)])
  }
  session.onInterrupt = async () => {
    if (session.host === 'own') return stop('The work is stopped.')
    note(`The work goes on. Follow it with "cohort watch ${workId}", or end it with "cohort discard ${workId}".`)
  }
  await remote.call('work.attend', { workId })
  const nameOf = await namesOf(remote)
  const deadline = timeout === undefined ? [] : [AbortSignal.timeout(Math.ceil(timeout))]
  const needs = await untilAtRest(
    session,
    place,
    nameOf,
    after ?? 0,
    AbortSignal.any([session.interrupted, ...deadline]),
  )
  session.interrupted.throwIfAborted()
  session.onInterrupt = undefined
  let work = await remote.call('work.get', { workId })
  if (needs === null && !hasEnded(work)) {
    await stop(`The time limit of ${durationPhrase(timeout ?? 0).en} has passed, so the work is stopped.`)
    work = await remote.call('work.get', { workId })
  }

  const outcome = exitOf(work, needs ?? [])
  if (!json && hasEnded(work)) print(false, null, () => ['', ...outcomeOf(work)])
  const commits = commit && outcome === EXIT.done && work.readyToReview
  const error = commits ? await tryToCommit(session, work) : undefined
  if (commits) work = await remote.call('work.get', { workId })
  const exit = error ? EXIT.failed : outcome
  if (json) print(true, { exit, work, needs: (needs ?? []).map(({ text }) => text.en), error }, () => [])
  else await sayWhatIsNext(session, work, needs ?? [], nameOf)
  return exit
}

/** Gives what went wrong, if anything did. The work is still there to be reported. */
async function tryToCommit(session: Session, work: Work): Promise<{ code: string; message: string } | undefined> {
  try {
    const made = await commitWork(session, work, {})
    if (made && !session.json) print(false, null, () => made.lines)
  } catch (cause) {
    const { code, message } = toCohortError(cause)
    if (!session.json) note([styled('red', 'Not committed. '), message])
    return { code, message }
  }
}

function exitOf({ state, verdict, project, ownChecks, assignments }: Work, needs: Need[]): number {
  if (state === 'stopped') return EXIT.stopped
  if (state === 'completed')
    return verdict === 'verified' || project.checks.length + ownChecks.length === 0 ? EXIT.done : EXIT.notVerified
  return assignments.length === 0 && needs.some(({ kind }) => kind === 'halted') ? EXIT.failed : EXIT.waiting
}

/** Gives what it waits for, or null if `signal` aborted first. */
async function untilAtRest(
  session: Session,
  { id: workId, groupId }: Place,
  nameOf: NameOf,
  after: number,
  signal: AbortSignal,
): Promise<Need[] | null> {
  const { remote, json, isInteractive } = session
  const transcript = new Transcript(nameOf, json)
  const [finished, began] = [new AbortController(), Date.now()]
  const [tools, putOff] = [new Map<string, string[]>(), new Set<string>()]
  let activity: (() => string) | null = null
  const tick = (): void => showProgress(activity ? `${durationPhrase(Date.now() - began).en} · ${activity()}` : '')
  const ticker = setInterval(tick, 1000)
  try {
    const changes = await Changes.of(remote, groupId, finished.signal)
    changes.on('live', (run) => tools.set(run.dispatchId, run.tools))
    let hasAsked = false
    const noteOutage = outageTeller()
    // The outcome tells of the verdict, a question is asked in place, and the terminal shows what was typed.
    const isShownElsewhere = ({ about, author, text }: Message, { needs }: GroupStatus): boolean =>
      about?.kind === 'verdict' ||
      (hasAsked && author.kind === 'human') ||
      (isInteractive && needs.some((need) => need.kind === 'question' && need.text.en === text))
    for await (const _ of changes.each(signal)) {
      const status = await remote.call('group.status', { groupId })
      for (let isFull = true; isFull;) {
        const { messages } = await remote.call('group.messages', { groupId, workId, after, limit: MESSAGES_A_PAGE })
        for (const message of messages) if (json || !isShownElsewhere(message, status)) transcript.add(message)
        after = messages.at(-1)?.id ?? after
        isFull = messages.length === MESSAGES_A_PAGE
      }
      const work = status.works.find(({ id }) => id === workId)
      const steps = status.dispatches.filter((dispatch) => dispatch.workId === workId)
      if (!json) noteOutage(steps)
      const needs = work ? needsOfWork(work, status) : []
      const waitsItsTurn = work?.state === 'queued' && !work.paused && needs.length === 0
      const moves = isMoving(waitsItsTurn ? status.dispatches : steps, status)
      const due = needs.filter(({ kind }) => !moves || kind === 'prompt' || kind === 'question')
      const need = isInteractive && due.find((each) => canReplyTo(each) && !putOff.has(each.id))
      if (need) {
        activity = null
        hasAsked = true
        if (await askWhileItLasts(session, changes, need, nameOf, signal)) continue
        putOff.add(need.id)
      }
      if (!moves && !signal.aborted) return needs
      activity = () => work?.wait?.en ?? activityOf(steps, nameOf, tools)
      tick()
    }
    return null
  } finally {
    clearInterval(ticker)
    showProgress('')
    finished.abort()
  }
}

/** Says why a work stands still, once for each kind of fault. A pipe has no progress line to show it. */
function outageTeller(): (steps: Dispatch[]) => void {
  const told = new Set<string>()
  return (steps) => {
    if (!steps.some(({ state, fault }) => isOpen(state) && fault)) told.clear()
    const wait = standstillOf(steps)
    if (wait?.for !== 'provider' || needsHuman(wait.fault) || told.has(wait.fault.kind)) return
    told.add(wait.fault.kind)
    note([remark(describeOutage(wait.fault, wait.nextTryAt, 'en'))])
  }
}

/** False if the person leaves it for later. The question is withdrawn once it is answered elsewhere. */
async function askWhileItLasts(
  session: Session,
  changes: Changes,
  need: Need,
  nameOf: NameOf,
  signal: AbortSignal,
): Promise<boolean> {
  const over = new AbortController()
  const either = AbortSignal.any([signal, over.signal])
  const watching = (async () => {
    for await (const _ of changes.each(either)) {
      const { needs } = await session.remote.call('group.status', { groupId: need.groupId ?? '' })
      if (!needs.some(({ id }) => id === need.id)) return
    }
  })()
  // If the host has gone, the next look says so.
  void watching.catch(() => {}).finally(() => over.abort())
  try {
    return (await askInPlace(session, need, nameOf, either)) || over.signal.aborted
  } finally {
    over.abort()
  }
}

/** Its own, and those of its group that hold it up. */
export function needsOfWork({ id: workId, wait }: WorkSummary, { needs, dispatches }: GroupStatus): Need[] {
  const holds = new Set<string | undefined>(
    dispatches.filter((each) => each.workId === workId && isOpen(each.state)).map((each) => each.wait?.for),
  )
  return needs.flatMap((need) => {
    if (need.workId) return need.workId === workId ? [need] : []
    if (need.kind === 'interrupted' && holds.has(need.kind)) return [{ ...need, workId }]
    return holds.has(need.kind) || need.text.en === wait?.en ? [need] : []
  })
}

async function sayWhatIsNext(session: Session, work: Work, needs: Need[], nameOf: NameOf): Promise<void> {
  const name = await nameHere(session, work)
  if (!hasEnded(work)) {
    note('', [styled('bold', `Work ${work.number} waits for you.`)])
    if (needs.length === 0)
      note(`  ${work.wait?.en ?? 'It is paused, or another work holds it up.'} See "cohort inbox".`)
    for (const need of needs) {
      // A turn that waits ends with its host.
      if (session.host === 'own' && (need.kind === 'prompt' || need.kind === 'provider'))
        note(...needLines(need, nameOf), ...nextSteps([[`watch ${name}`, 'take it up again, on a terminal']]))
      else note(...needWithReplies(need, needs.length > 1 ? nameOfNeed(need) : name, nameOf, work.hindrance))
    }
  } else if (work.readyToReview) {
    note(
      '',
      ...nextSteps([
        [`diff ${name}`, 'read the changes'],
        work.hindrance?.canReopen ? rebaseStep(name) : [`commit ${name}`, 'keep them'],
        [`comment ${name} "…"`, 'ask for more'],
        [`discard ${name}`, work.branch ? 'throw them away' : 'close the work; its files stay'],
      ]),
    )
  }
}
