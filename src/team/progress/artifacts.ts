import { relative, resolve, sep } from 'node:path'
import { PREVIEW_CHARACTERS_MAX, type Artifact, type Preview } from '../../contract/progress.ts'
import { Table } from '../../store/table.ts'
import type { Findings } from '../dispatch/settle.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import { isInside } from '../files/confine.ts'
import { sessions } from '../sessions/store.ts'
import type { Team } from '../team.ts'

export const artifacts = new Table<Artifact>({ name: 'artifacts', noun: 'artifact', topic: 'progress' })
export const previews = new Table<{ id: number; preview: Preview }>({
  name: 'previews',
  noun: 'artifact',
  json: ['preview'],
})

/** Null content is a file that is binary, or too large to show. */
export function addArtifact(
  team: Team,
  artifact: Omit<Artifact, 'id' | 'createdAt'>,
  before: string | null,
  after: string | null,
): void {
  const { id } = artifacts.insert(team, { ...artifact, createdAt: team.clock.now() })
  const side = (text: string | null): string => (text ?? '').slice(0, PREVIEW_CHARACTERS_MAX).toWellFormed()
  const cut = Math.max(before?.length ?? 0, after?.length ?? 0) > PREVIEW_CHARACTERS_MAX
  previews.insert(team, {
    id,
    preview: { before: side(before), after: side(after), cut, binary: before === null || after === null },
  })
}

/** Stores a run's successful writes and edits, then whatever else changed meanwhile. Returns the paths. */
export function recordArtifacts(
  team: Team,
  dispatch: DispatchRow,
  { record, changes }: Findings,
  messageId: number | null,
): string[] {
  const source = { groupId: dispatch.groupId, dispatchId: dispatch.id, agentId: dispatch.agentId, messageId }
  const cwd = sessions.find(team, dispatch.sessionId)?.profile.cwd ?? ''
  const paths = new Set<string>()
  for (const { name, outcome, diffs } of record?.calls.values() ?? []) {
    if (outcome !== 'ok') continue
    for (const [file, hunks] of Map.groupBy(diffs, (diff) => diff.path)) {
      const path = displayPath(cwd, file)
      const change = hunks.every((hunk) => hunk.before === null) ? 'added' : 'changed'
      const side = (key: 'before' | 'after'): string => hunks.map((hunk) => hunk[key] ?? '').join('\n…\n')
      addArtifact(team, { ...source, origin: 'tool', tool: name, change, path }, side('before'), side('after'))
      paths.add(path)
    }
  }
  for (const { path, change, before, after } of changes?.files ?? []) {
    if (!paths.has(path) || change === 'deleted')
      addArtifact(team, { ...source, origin: 'snapshot', tool: null, change, path }, before, after)
    paths.add(path)
  }
  return [...paths]
}

function displayPath(cwd: string, file: string): string {
  const path = resolve(cwd, file)
  return isInside(cwd, path) ? relative(cwd, path).replaceAll(sep, '/') : path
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
