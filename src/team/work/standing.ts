// Brings what is known of works level with git, when they are read.
import { isDeepStrictEqual } from 'node:util'
import pLimit from 'p-limit'
import type { ChangeSize, FileDiff } from '../../contract/changes.ts'
import type { Team } from '../dispatch/team.ts'
import { changedFiles, changesetOf, folderOf, hasWritten } from './files.ts'
import { isClosed } from './rules/work.ts'
import { commitHolding, standings, type StandingRow } from './standings.ts'
import { works, type WorkRow } from './store.ts'

const AT_ONCE = 4
const reading = new WeakMap<Team, Map<string, Promise<void>>>()

/** It waits only for finished works. What it finds of the others is announced like any change. */
export async function readStandings(team: Team, rows: WorkRow[]): Promise<void> {
  const gitStates = new Map<string, Promise<string | null>>()
  const gitStateOf = (folder: string): Promise<string | null> =>
    gitStates.get(folder) ?? (gitStates.set(folder, team.commits.stateOf(folder)).get(folder) as Promise<string | null>)
  const queues = reading.get(team) ?? new Map<string, Promise<void>>()
  reading.set(team, queues)
  const limit = pLimit(AT_ONCE)
  const reads = rows
    .filter((work) => !work.discarded && hasWritten(team, work))
    .flatMap((work) => {
      // One at a time for each work, so that an older finding never overwrites a newer one.
      const done = (queues.get(work.id) ?? Promise.resolve())
        .then(() => limit(() => readStanding(team, works.get(team, work.id), gitStateOf)))
        // A repository that is gone must not keep a list from showing. Reading the work's changes says what is wrong.
        .catch(() => {})
        .finally(() => queues.get(work.id) === done && queues.delete(work.id))
      queues.set(work.id, done)
      team.background(done)
      return isFinished(work) ? [done] : []
    })
  await Promise.all(reads)
}

function sizeOf(files: FileDiff[]): ChangeSize | null {
  const sum = (count: 'added' | 'removed'): number => files.reduce((total, file) => total + file[count], 0)
  return files.length === 0 ? null : { files: files.length, added: sum('added'), removed: sum('removed') }
}

function isFinished(work: WorkRow): boolean {
  return isClosed(work) || work.status === 'awaiting-acceptance'
}

async function readStanding(
  team: Team,
  work: WorkRow,
  gitStateOf: (folder: string) => Promise<string | null>,
): Promise<void> {
  const { id, groupId, round, landing } = work
  const [known, folder] = [standings.find(team, id), folderOf(team, work)]
  const workState = `${round} ${isFinished(work) && work.touchedAt} ${endedWriters(team, id)}`
  const gitState = folder !== null && isFinished(work) ? await gitStateOf(folder) : null
  const isSameWork = known?.workState === workState
  if (isSameWork && (known.gitState === gitState || known.changed === null)) return
  const seen = commitHolding(team, work)
  const found: StandingRow = { id, groupId, round, workState, gitState, changed: known?.changed ?? null, heldBy: seen }
  if (!isSameWork || seen === null || folder === null || !(await team.commits.holds(folder, seen, 'any-branch'))) {
    const sides = await changedFiles(team, work)
    const changes = changesetOf(team, work, sides)
    found.changed = sides && sizeOf(await team.fileSets.diff(sides))
    const canBeCommitted = changes && found.changed && gitState !== null
    const finding = canBeCommitted ? await team.commits.find(changes, { made: landing.commit, seen }) : null
    found.heldBy = finding?.commit ?? null
    if (found.changed && finding) found.changed = { ...found.changed, head: finding.head, conflicts: finding.conflicts }
    // A shared folder's changes stand still while they are committed, so they are read once more.
    if (seen !== null && found.heldBy === null) found.workState = ''
  }
  if (!team.closing.aborted && !isDeepStrictEqual(found, known)) team.db.transact(() => standings.save(team, found))
}

function endedWriters(team: Team, workId: string): number {
  const sql = `SELECT count(*) AS count FROM dispatches
    WHERE workId = ? AND endedAt IS NOT NULL AND kind IN ('assignment', 'merge', 'revert', 'rebase')`
  return team.db.get<{ count: number }>(sql, workId)?.count ?? 0
}
