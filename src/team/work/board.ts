// The works of all groups, as Home lists them.
import type { Board, OpenWork } from '../../contract/home.ts'
import type { WorkSummary } from '../../contract/work.ts'
import type { Team } from '../dispatch/team.ts'
import { toDispatch } from '../dispatch/view.ts'
import { groups } from '../groups/store.ts'
import { isPlanned } from './rules/work.ts'
import { readStandings } from './standing.ts'
import { standingOf } from './standings.ts'
import { assignmentsOf, closedWorks, openSteps, openWorks, queuedWorks, works, type WorkRow } from './store.ts'
import { toWorkSummaries } from './view.ts'

const FINISHED_LISTED = 30
const HITS_MAX = 50
const WORDS_MAX = 20

/** It asks git only about open works, and waits only for those that await acceptance. */
export async function boardOf(team: Team): Promise<Board> {
  await readStandings(team, openWorks(team))
  const groupIds = groups.where(team, 'NOT archived ORDER BY position').map(({ id }) => id)
  const finished = groupIds
    .flatMap((groupId) => closedWorks(team, groupId, FINISHED_LISTED))
    .filter((work) => !standingOf(team, work).readyToReview)
    .toSorted((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0))
  return {
    open: summaries(team, openWorks(team)).map((work) => withProgress(team, work)),
    queued: groupIds.flatMap((groupId) => toWorkSummaries(team, groupId, queuedWorks(team, groupId))),
    finished: summaries(team, finished.slice(0, FINISHED_LISTED)),
  }
}

/** Each word has to be there, as any part of one, so Chinese needs no spaces. */
export function searchWorks(team: Team, query: string): WorkSummary[] {
  const words = query.split(/\s+/).filter(Boolean).slice(0, WORDS_MAX)
  if (words.length === 0) return []
  const hasAll = words.map(() => 'instr(lower(goal), lower(?))').join(' AND ')
  return summaries(team, works.where(team, `${hasAll} ORDER BY rowid DESC LIMIT ?`, ...words, HITS_MAX))
}

function summaries(team: Team, rows: WorkRow[]): WorkSummary[] {
  return rows.flatMap((row) => toWorkSummaries(team, row.groupId, [row]))
}

function withProgress(team: Team, work: WorkSummary): OpenWork {
  const planned = assignmentsOf(team, work.id).filter(isPlanned)
  return {
    ...work,
    plan: { done: planned.filter(({ state }) => state === 'done').length, total: planned.length },
    steps: openSteps(team, { groupId: work.groupId, workId: work.id }).map((step) => toDispatch(team, step)),
  }
}
