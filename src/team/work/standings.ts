// What git last said of a work: how much it changed, and whether that is committed. Lists read this, and not git.
import type { ChangeSize, Standing } from '../../contract/changes.ts'
import { Table } from '../../store/table.ts'
import type { Finding } from '../../workspace/commits/port.ts'
import type { Team } from '../dispatch/team.ts'
import { isClosed } from './rules/work.ts'
import type { WorkRow } from './store.ts'

export interface StandingRow {
  /** The work's. */
  id: string
  groupId: string
  round: number
  /** The state of the work, and that of the repository's branches, that this was read at. */
  workState: string
  gitState: string | null
  /** Once it is finished, with the checked-out commit and the files in which it conflicts with that. */
  changed: (ChangeSize & Partial<Pick<Finding, 'head' | 'conflicts'>>) | null
  /** The commit that holds its changes. */
  heldBy: string | null
}

export const standings = new Table<StandingRow>({
  name: 'standings',
  noun: 'work',
  topic: 'work',
  work: 'id',
  json: ['changed'],
})

/** What was committed of an earlier round is not this round's result. */
export function commitHolding(team: Team, work: WorkRow): string | null {
  const known = standings.find(team, work.id)
  return known?.round === work.round ? known.heldBy : null
}

export function standingOf(team: Team, work: WorkRow): Standing {
  const { changed: found = null, gitState = null } = standings.find(team, work.id) ?? {}
  const changed = found && { files: found.files, added: found.added, removed: found.removed }
  const [applied, { discarded }] = [commitHolding(team, work) !== null, work]
  // Files that are in no repository can't be committed, so accepting them is the last word.
  const isDropped = discarded || work.chores.includes('discard')
  const isSettled = applied || isDropped || (gitState === null && work.acceptedAt !== null)
  const readyToReview = isClosed(work) && changed !== null && !isSettled
  return { changed, applied, discarded, readyToReview, isOutsideGit: readyToReview && gitState === null }
}
