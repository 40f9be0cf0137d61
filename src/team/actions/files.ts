// Opens the files that messages name. Nothing is in reach that the group's members couldn't read.
import { openAsBlob } from 'node:fs'
import { stat } from 'node:fs/promises'
import { basename, isAbsolute, relative, sep } from 'node:path'
import { DIFF_TEXT_BYTES_MAX } from '../../contract/changes.ts'
import { CohortError, phraseOf } from '../../contract/errors.ts'
import { imageTypeOf } from '../../contract/fields.ts'
import type { FileScope, ProjectFile } from '../../contract/files.ts'
import { isBinaryDocument } from '../../contract/formats.ts'
import { confine, isInside } from '../../paths/confine.ts'
import { realFolder } from '../../paths/folders.ts'
import { decodeText } from '../../text/decode.ts'
import { agentOf } from '../agents/store.ts'
import type { Handlers, Team } from '../dispatch/team.ts'
import { readDocumentBlob } from '../files/documents.ts'
import { groupOf } from '../groups/store.ts'
import { changedFiles } from '../work/files.ts'
import { assignmentsOf, works } from '../work/store.ts'
import { foldersOfWork } from '../work/worktrees.ts'
import { otherPlaces, type OtherPlaces } from './cited.ts'

export const fileHandlers = {
  async 'file.find'({ team }, { paths, ...scope }) {
    const folders = foldersOf(team, scope)
    const written = new Set(scope.workId ? assignmentsOf(team, scope.workId).flatMap((each) => each.paths) : [])
    const elsewhere = otherPlaces(team, scope.groupId, folders)
    const found = await Promise.all(
      paths.map(async (path) => {
        const inner = within(folders, path)
        return written.has(inner) || (await onDisk(folders, inner, elsewhere)) !== null
      }),
    )
    return { paths: paths.filter((_, index) => found[index]) }
  },
  async 'file.read'({ team }, wanted) {
    const content = await contentOfFile(team, wanted)
    const { path } = wanted
    const bytes = content.size
    if (!isBinaryDocument(path)) {
      if (bytes > DIFF_TEXT_BYTES_MAX || imageTypeOf(path)) return { text: null, bytes, warning: null }
      const text = textOf(await content.bytes(), path)
      if (text !== null) return { text, bytes, warning: null }
    }
    try {
      const { text, warning } = await readDocumentBlob(team, content, basename(path))
      return { text: text.length > DIFF_TEXT_BYTES_MAX ? null : text, bytes, warning }
    } catch (error) {
      // It can still be downloaded.
      if (error instanceof CohortError) return { text: null, bytes, warning: phraseOf(error) }
      throw error
    }
  },
} satisfies Partial<Handlers>

/** As the work has it, or else as the disk does. */
export async function contentOfFile(team: Team, { path, ...scope }: ProjectFile): Promise<Blob> {
  const folders = foldersOf(team, scope)
  const inner = within(folders, path)
  const sides = scope.workId ? await changedFiles(team, works.get(team, scope.workId), 'live') : null
  const kept = sides && (await team.fileSets.list(sides.result)).includes(inner)
  const bytes = kept && (await team.fileSets.read(sides.result, inner))
  if (bytes) return new Blob([new Uint8Array(bytes)])
  const file = await onDisk(folders, inner, otherPlaces(team, scope.groupId, folders))
  if (file) return openAsBlob(file)
  throw new CohortError('not-found', `The group's folder has no file ${path}.`, `群的文件夹中没有 ${path} 这个文件。`)
}

/** A work's worktrees come first, since they alone hold what git ignores. */
function foldersOf(team: Team, { groupId, workId, agentId }: FileScope): string[] {
  const { workspace, memberIds } = groupOf(team, groupId)
  const ownerIds = new Set([...(agentId ? [agentId] : []), ...memberIds])
  const own = workspace ? [workspace] : Array.from(ownerIds, (id) => agentOf(team, id).workspace)
  return [...foldersOfWork(team, workId ?? null), ...own]
}

/** Models write both absolute and relative paths. */
function within(folders: string[], path: string): string {
  if (!isAbsolute(path)) return path.replace(/^\.\//, '')
  const folder = [...folders, ...folders.map(realFolder)].find((each) => isInside(each, path))
  return folder ? relative(folder, path).replaceAll(sep, '/') : path
}

async function onDisk(folders: string[], path: string, elsewhere: OtherPlaces): Promise<string | null> {
  for (const folder of folders) {
    const file = await confine(folder, path).catch(() => null)
    if (file && (await isFile(file))) return file
  }
  for await (const file of elsewhere(path)) if (await isFile(file)) return file
  return null
}

function isFile(path: string): Promise<boolean> {
  return stat(path).then(
    (found) => found.isFile(),
    () => false,
  )
}

function textOf(bytes: Uint8Array, name: string): string | null {
  try {
    return decodeText(bytes, name)
  } catch {
    return null
  }
}
