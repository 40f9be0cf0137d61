// A work as the terminal shows it.
import { HINDRANCE_NAMES, type ChangeSize, type FileDiff } from '../../contract/changes.ts'
import { costPhrase } from '../../contract/cost.ts'
import { isJob, isOpen, type Dispatch, type DispatchKind } from '../../contract/groups.ts'
import { VERDICT_NAMES, type Verdict } from '../../contract/proof.ts'
import { describeOutage, WAITS_FOR_PLACE } from '../../contract/standstill.ts'
import type { WorkState, WorkSummary } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { durationPhrase } from '../../text/duration.ts'
import type { NameOf, RowContext } from './naming.ts'
import { counted, hanging, remark, spelledOut, styled, table, type Line, type Span, type Style } from './output.ts'

const STATES: Record<WorkState, [string, Style]> = {
  queued: ['Queued', 'dim'],
  running: ['Running', 'cyan'],
  waiting: ['Needs you', 'yellow'],
  'awaiting-acceptance': ['To accept', 'yellow'],
  completed: ['Completed', 'bold'],
  stopped: ['Stopped', 'dim'],
}
const VERDICT_STYLES: Record<Verdict, Style> = {
  verified: 'green',
  'tests-changed': 'yellow',
  failing: 'red',
  unverified: 'yellow',
}
const UNDER_ROW = '     '
const DOING: Partial<Record<DispatchKind, string>> = {
  captain: 'is deciding',
  assignment: 'is working',
  review: 'is reviewing',
  setup: 'installing dependencies',
  check: 'running a check',
  verify: 'checking the result',
  merge: 'merging',
}

export function hasEnded({ state }: WorkSummary): boolean {
  return state === 'completed' || state === 'stopped'
}

/** Who is doing what, in one line. */
export function activityOf(dispatches: Dispatch[], nameOf: NameOf, toolsOf?: Map<string, string[]>): string {
  return dispatches
    .filter(({ state }) => isOpen(state))
    .map(({ id, agentId, kind, state, wait }) => {
      if (isJob(kind)) return DOING[kind] ?? 'tidying up'
      if (wait?.for === 'provider') return `${nameOf(agentId)} waits for ${wait.fault.provider}`
      if (state === 'queued') return `${nameOf(agentId)} is next`
      const tool = toolsOf?.get(id)?.at(-1)
      return `${nameOf(agentId)} ${DOING[kind] ?? 'is replying'}${tool ? ` (${tool})` : ''}`
    })
    .join(' · ')
}

function stateOf({ state, applied, discarded, readyToReview, paused, hindrance }: WorkSummary): Span {
  if (applied || discarded) return styled('dim', applied ? 'Committed' : 'Discarded')
  if (paused) return styled('yellow', 'Paused')
  if (hindrance) return styled('yellow', HINDRANCE_NAMES[hindrance.kind].en)
  if (readyToReview && state === 'completed') return styled('bold', 'To review')
  return styled(STATES[state][1], STATES[state][0])
}

function verdictOf({ verdict }: WorkSummary): Span {
  return verdict ? styled(VERDICT_STYLES[verdict], VERDICT_NAMES[verdict].en) : ''
}

export function sizeOf({ files, added, removed }: ChangeSize): Span[] {
  return [`${counted(files, 'file')}, `, styled('green', `+${added}`), ' ', styled('red', `-${removed}`)]
}

export function titleOf({ number, goal }: WorkSummary): Span[] {
  return [styled('bold', `Work ${number}`), `  ${headline(goal, 68)}`]
}

export function workTable(works: WorkSummary[], contexts: Map<string, RowContext> = new Map()): Line[] {
  const rows = table(
    works.map((work) => [
      String(work.number).padStart(3),
      contexts.get(work.id)?.standstill ? styled('yellow', 'Held up') : stateOf(work),
      verdictOf(work),
      styled('dim', work.changed ? `+${work.changed.added} -${work.changed.removed}` : ''),
      headline(work.goal, 200),
    ]),
  )
  return works.flatMap((work, index) => [rows[index] ?? '', ...remarksOn(work, contexts.get(work.id))])
}

function remarksOn(work: WorkSummary, more?: RowContext): Line[] {
  const { id, state, verdictNote, caveat, hindrance, applied, discarded } = work
  const { name = id, standstill } = more ?? {}
  const wait =
    standstill?.for === 'provider' ? describeOutage(standstill.fault, standstill.nextTryAt, 'en') : WAITS_FOR_PLACE
  const doubt = state === 'awaiting-acceptance' ? verdictNote : !applied && !discarded && caveat
  const said = [standstill && wait, work.after !== null && work.wait, doubt, hindrance?.text]
  return [
    ...said.flatMap((phrase) => (phrase ? [[UNDER_ROW, remark(phrase)]] : [])),
    ...nextSteps(hindrance?.canReopen ? [rebaseStep(name)] : [], UNDER_ROW),
  ]
}

export function rebaseStep(name: string): [command: string, does: string] {
  return [`comment ${name} --rebase`, 'have the team mend that, on your branch as it is now']
}

export function fileTable(files: (FileDiff & { protected?: boolean })[]): Line[] {
  return table(
    files.map(({ path, from, change, added, removed, binary, protected: isProtected }) => [
      styled('dim', `  ${change}`),
      binary ? 'binary' : styled('green', added > 0 ? `+${added}` : ''),
      styled('red', removed > 0 ? `-${removed}` : ''),
      styled('yellow', isProtected ? 'protected' : ''),
      spelledOut(from ? `${from} → ${path}` : path),
    ]),
  )
}

/** How it came out: the state, the verdict and what that rests on, and what it took. */
export function outcomeOf(work: WorkSummary): Line[] {
  const { number, state, verdict, verdictNote, changed, startedAt, endedAt, usage } = work
  const time = startedAt === null ? '' : ` · ${durationPhrase((endedAt ?? Date.now()) - startedAt).en}`
  return [
    [styled('bold', `Work ${number} ${state}`), ...(verdict ? [' · ', verdictOf(work)] : [])],
    ...(verdictNote ? [`  ${hanging(verdictNote.en)}`] : []),
    ['  ', ...(changed ? sizeOf(changed) : ['No changes']), styled('dim', `${time} · ${costPhrase(usage).en}`)],
  ]
}

/** Commands to go on with, each with what it does. */
export function nextSteps(steps: [command: string, does: string][], indent = '  '): Line[] {
  return table(steps.map(([command, does]) => [styled('cyan', `${indent}cohort ${command}`), styled('dim', does)]))
}
