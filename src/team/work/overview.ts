// How a group's works are described to a captain that is not in them.
import { clip, headline } from '../../text/clip.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { mentionOf } from '../agents/store.ts'
import type { Team } from '../dispatch/team.ts'
import { oneLine, quote } from '../prompts/quote.ts'
import { describeWork, listPaths } from './prompts.ts'
import { standingPaths } from './rules/evidence.ts'
import { judge } from './rules/verdict-words.ts'
import { isClosed, isPlanned } from './rules/work.ts'
import { standingOf } from './standings.ts'
import {
  assignmentsOf,
  closedWorks,
  loadWork,
  openWorks,
  queuedWorks,
  works,
  type Scope,
  type WorkRow,
} from './store.ts'
import { workState } from './view.ts'

const ENDED_SHOWN = 3
const EARLIER_SHOWN = 20
const QUEUED_SHOWN = 30
const HITS_SHOWN = 20

/** What is open, what is queued and what ended last, but for the scope's own work. Empty if there is none. */
export function describeOtherWorks(team: Team, { groupId, workId }: Scope, room: number): string {
  const [open, queued] = [openWorks(team, groupId).filter(({ id }) => id !== workId), queuedWorks(team, groupId)]
  const closed = closedWorks(team, groupId, ENDED_SHOWN + EARLIER_SHOWN).filter(({ id }) => id !== workId)
  const ended = closed.slice(0, ENDED_SHOWN)
  // After a night of many works, the human may mean any that is still to be reviewed.
  const earlier = closed.slice(ENDED_SHOWN).filter((row) => standingOf(team, row).readyToReview)
  const share = Math.min(3000, Math.floor((room * 0.6) / (open.length + ended.length)))
  const section = (title: string, entries: string[], length: number): string =>
    entries.length > 0 ? `${title}\n${clip(entries.join('\n'), Math.floor(length))}` : ''
  const summaries = (rows: WorkRow[]): string[] => rows.map((row) => summarise(team, row, share))
  return paragraphs([
    section(
      `${workId === null ? 'Open' : 'Other open'} works, each with a captain of its own:`,
      summaries(open),
      open.length * share,
    ),
    section(
      `The queue of ${queued.length}, which Cohort starts by itself in this order:`,
      queued.slice(0, QUEUED_SHOWN).map((row) => heading(team, row, 200)),
      room * 0.2,
    ),
    section('Works that ended last, newest first:', summaries(ended), ended.length * share),
    section(
      'Earlier works that the human has yet to review:',
      earlier.map(({ number, goal }) => `Work ${number}:\n${quote(headline(goal, 120))}`),
      room * 0.15,
    ),
  ])
}

/** The answer to `read` with a work's number. */
export function describeInFull(team: Team, work: WorkRow, room: number): string {
  return paragraphs([
    summarise(team, work, Math.floor(room / 2)),
    describeWork(team, loadWork(team, work.id), Math.floor(room / 2)),
  ])
}

/** The answer to `read` with words: the works whose goal or report holds them all, newest first. */
export function searchWorks(team: Team, groupId: string, search: string): string {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean)
  const clause = `groupId = ? AND NOT EXISTS (
    SELECT 1 FROM json_each(?) WHERE NOT instr(lower(goal || coalesce(brief ->> 'progress', '')), value)
  ) ORDER BY number DESC LIMIT ?`
  const hits = works.where(team, clause, groupId, JSON.stringify(words), HITS_SHOWN)
  return hits.map((row) => heading(team, row, 200)).join('\n') || 'No work matches. Try fewer words.'
}

function heading(team: Team, work: WorkRow, length: number): string {
  const { verdict, verdictNote } = judge(work)
  const [state, predecessor] = [workState(team, work), works.find(team, work.after)]
  const facts = [
    state === 'waiting' ? 'waiting for the human' : state,
    predecessor && `after work ${predecessor.number}`,
    verdict && `verdict ${verdict}: ${oneLine(verdictNote?.en ?? '')}`,
  ]
  return `Work ${work.number} (${facts.filter(Boolean).join('; ')}):\n${quote(clip(work.goal, length))}`
}

function summarise(team: Team, work: WorkRow, room: number): string {
  const { status, brief, question, repository } = work
  const all = assignmentsOf(team, work.id).filter(isPlanned)
  const states = all.map(({ key, ownerId, state }) => `"${oneLine(key)}" (${mentionOf(team, ownerId)}) is ${state}`)
  const paths = [...new Set(all.flatMap(standingPaths))]
  const isReport = status === 'completed' || status === 'awaiting-acceptance'
  const part = Math.floor(room / 5)
  return [
    heading(team, work, part),
    !isClosed(work) && `Assignments: ${clip(states.join(', '), part) || 'none yet'}.`,
    question !== null && `It has asked the human:\n${quote(clip(question, part))}`,
    brief &&
      (isReport || !brief.outdated) &&
      `${isReport ? 'Report' : 'Brief'}:\n${quote(clip(brief.progress, part * 2))}`,
    paths.length > 0 &&
      `Files changed${repository === null ? '' : ', on its own branch'}: ${clip(listPaths(paths), part)}`,
  ]
    .filter(Boolean)
    .join('\n')
}
