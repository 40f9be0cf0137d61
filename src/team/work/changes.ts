// A work's one net diff, as the human reads it.
import { isUtf8 } from 'node:buffer'
import { DIFF_TEXT_BYTES_MAX, type FileTexts, type WorkChanges } from '../../contract/changes.ts'
import { CohortError } from '../../contract/errors.ts'
import { noSnapshots } from '../../contract/undo.ts'
import type { Sides } from '../../workspace/file-sets/port.ts'
import { partsOf } from '../../workspace/protection/mixtures.ts'
import type { Team } from '../dispatch/team.ts'
import { changedFiles, writingRuns } from './files.ts'
import { works, type WorkRow } from './store.ts'
import { guardOf } from './verify.ts'

export async function changesOfWork(team: Team, workId: string): Promise<WorkChanges> {
  const work = works.get(team, workId)
  const failure =
    work.repository === null && writingRuns(team, work).find((run) => run.snapshotFailure)?.snapshotFailure
  const gap = failure ? noSnapshots(failure) : null
  const sides = await changedFiles(team, work, 'live')
  if (!sides) return { files: [], version: null, gap }
  const [files, isProtected] = await Promise.all([team.fileSets.diff(sides), protectionAmong(team, work, sides)])
  return {
    files: files.map((file) => ({
      ...file,
      protected: isProtected(file.path) || (file.from !== null && isProtected(file.from)),
    })),
    version: `${sides.start.tree}..${sides.result.tree}`,
    gap,
  }
}

export async function patchOfWork(team: Team, workId: string): Promise<Buffer> {
  const sides = await changedFiles(team, works.get(team, workId), 'live')
  return sides ? team.fileSets.wholePatch(sides) : Buffer.alloc(0)
}

/** Manifests count too. A shared folder's sides lack the scripts that its checks run, which only its verdict has seen. */
export async function protectionAmong(team: Team, work: WorkRow, sides: Sides): Promise<(path: string) => boolean> {
  const parts = await partsOf(team.fileSets, sides, guardOf(work))
  const judged = new Set(work.proof?.protectedEdits.map(({ path }) => path))
  return (path) => parts.get(path) === 'protected' || parts.get(path) === 'mixed' || judged.has(path)
}

interface Wanted {
  workId: string
  path: string
  version?: string | undefined
}

export async function textsOfFile(
  team: Team,
  wanted: Wanted & { from?: string | null | undefined },
): Promise<FileTexts> {
  const { path, from } = wanted
  const { start, result } = await sidesAt(team, wanted)
  const both = await Promise.all([team.fileSets.read(start, from ?? path), team.fileSets.read(result, path)])
  if (both.every((bytes) => bytes === null)) throw noSuchFile(path)
  const tooLarge = both.some((bytes) => bytes && bytes.length > DIFF_TEXT_BYTES_MAX)
  const binary = both.some((bytes) => bytes?.includes(0))
  // Text in another encoding still shows which lines changed.
  const [before = null, after = null] = both.map((bytes) =>
    binary || tooLarge ? null : bytes?.toString(isUtf8(bytes) ? 'utf8' : 'latin1'),
  )
  return { before, after, binary, tooLarge }
}

export async function bytesOfFile(team: Team, wanted: Wanted & { side: 'before' | 'after' }): Promise<Buffer> {
  const { start, result } = await sidesAt(team, wanted)
  const bytes = await team.fileSets.read(wanted.side === 'before' ? start : result, wanted.path)
  if (!bytes) throw noSuchFile(wanted.path)
  return bytes
}

async function sidesAt(team: Team, { workId, path, version }: Wanted): Promise<Sides> {
  const work = works.get(team, workId)
  const [start, result] = version?.split('..') ?? []
  const known = start && (work.repository ?? (await team.fileSets.lastOfEdits(workId))?.start.repository)
  if (known && result) return { start: { repository: known, tree: start }, result: { repository: known, tree: result } }
  const sides = await changedFiles(team, work, 'live')
  if (!sides) throw noSuchFile(path)
  return sides
}

function noSuchFile(path: string): CohortError {
  return new CohortError('not-found', `The work has no such version of ${path}.`, `此事项中没有 ${path} 的这个版本。`)
}
