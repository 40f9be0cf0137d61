// The files that members cite which aren't at that path in their folder.
import { readdir, realpath } from 'node:fs/promises'
import { basename, isAbsolute, join, relative } from 'node:path'
import { isDocument } from '../../contract/files.ts'
import { Exclusions } from '../../knowledge/exclusions.ts'
import type { Source } from '../../knowledge/protocol.ts'
import { confine } from '../../paths/confine.ts'
import type { Team } from '../dispatch/team.ts'
import { sourcesOf } from '../files/libraries.ts'
import { groupOf, membersOf } from '../groups/store.ts'
import { attachmentsOf } from '../sessions/bounds.ts'

const FOLDERS_SEARCHED = 300

export type OtherPlaces = (path: string) => AsyncIterable<string>

/** Where else a cited path may lead, likeliest first: attachments, the members' knowledge, and sub-folders. */
export function otherPlaces(team: Team, groupId: string, folders: string[]): OtherPlaces {
  const attachments = attachmentsOf(team, groupId)
  const sources = membersOf(team, groupOf(team, groupId)).flatMap((member) => sourcesOf(team, member))
  let documents: Promise<string[]> | undefined
  return async function* (path) {
    yield* attachments.filter((file) => file === path || basename(file) === path)
    for (const source of sources) yield* await inSource(source, path)
    if (basename(path) !== path || !isDocument(path)) return
    // Models often give a document's name alone. That will do if only one has it.
    documents ??= documentsUnder([...folders, ...sources.flatMap((each) => ('folder' in each ? each.folder : []))])
    const named = (await documents).filter((file) => basename(file) === path)
    if (named.length === 1) yield* named
  }
}

async function inSource(source: Source, path: string): Promise<string[]> {
  const inner = path.startsWith(`${source.name}/`) ? path.slice(source.name.length + 1) : path
  if ('files' in source) return source.files.filter(({ name }) => name === inner).map((file) => file.path)
  const inFolder = isAbsolute(inner) ? relative(source.folder, inner) : inner
  const file = await confine(source.folder, inFolder)
    .then((found) => realpath(found))
    .catch(() => null)
  return file && !(await Exclusions.of(await realpath(source.folder), source.closed)).has(file) ? [file] : []
}

/** Links aren't followed, so all of them lie inside `roots`. */
async function documentsUnder(roots: string[]): Promise<string[]> {
  const folders = new Set(roots)
  const files: string[] = []
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue
      if (entry.isFile() && isDocument(entry.name)) files.push(join(folder, entry.name))
      else if (entry.isDirectory() && folders.size < FOLDERS_SEARCHED) folders.add(join(folder, entry.name))
    }
  }
  return files
}
