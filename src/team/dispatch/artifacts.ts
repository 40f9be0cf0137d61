import { say, type Phrase } from '../../contract/phrase.ts'
import type { Artifact, Preview } from '../../contract/progress.ts'
import { noSnapshots } from '../../contract/undo.ts'
import { Table } from '../../store/table.ts'
import { changedRuns } from './changed-runs.ts'
import type { Changes } from './snapshots.ts'
import type { DispatchRow } from './store.ts'
import type { Team } from './team.ts'

export const artifacts = new Table<Artifact>({ name: 'artifacts', noun: 'artifact', topic: 'progress' })
export const previews = new Table<{ id: number; preview: Preview }>({
  name: 'previews',
  noun: 'artifact',
  json: ['preview'],
})

export function addArtifact(team: Team, artifact: Omit<Artifact, 'id' | 'createdAt'>, preview: Preview): void {
  const { id } = artifacts.insert(team, { ...artifact, createdAt: team.clock.now() })
  previews.insert(team, { id, preview })
}

/** Stores an artifact for each file that a run changed. Returns their paths, but for ignored files that commands left, such as logs. */
export function recordArtifacts(
  team: Team,
  { id: dispatchId, groupId, agentId }: DispatchRow,
  changes: Changes | undefined,
  messageId: number | null,
): string[] {
  const files = changes?.files ?? []
  // Artifacts are listed newest first.
  for (const { path, change, tool, preview } of files.toReversed()) {
    const origin = tool === null ? 'snapshot' : 'tool'
    addArtifact(team, { groupId, dispatchId, agentId, messageId, origin, tool, change, path }, preview)
  }
  return files.filter(({ tool, ignored }) => tool !== null || !ignored).map(({ path }) => path)
}

/** What the snapshots of a group's latest writing run could not see. */
export function blindSpotsOf(team: Team, groupId: string): Phrase[] {
  const latest = changedRuns.first(team, "groupId = ? AND state <> 'running' ORDER BY rowid DESC", groupId)
  const failure = latest?.snapshotFailure
  const skipped = latest?.skipped.join(', ')
  return [
    ...(failure ? [noSnapshots(failure)] : []),
    ...(skipped
      ? [
          say(
            `No copy is kept of files that are too large or can't be read: ${skipped}`,
            `过大或无法读取的文件没有保留副本：${skipped}`,
          ),
        ]
      : []),
  ]
}

export function pageOfArtifacts(
  team: Team,
  groupId: string,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
  query = '',
): Artifact[] {
  return artifacts.where(
    team,
    'groupId = ? AND id < ? AND instr(lower(path), lower(?)) ORDER BY id DESC LIMIT ?',
    groupId,
    before,
    query,
    limit,
  )
}
