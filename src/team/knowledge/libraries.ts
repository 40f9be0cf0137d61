import { basename } from 'node:path'
import type { Agent } from '../../contract/agents.ts'
import { phraseOf } from '../../contract/errors.ts'
import type { Library, LibraryFile } from '../../contract/knowledge.ts'
import type { Source } from '../../knowledge/protocol.ts'
import { Table } from '../../store/table.ts'
import { uploadPath } from '../files/uploads.ts'
import type { Team } from '../team.ts'

export const libraries = new Table<Library>({ name: 'libraries', noun: 'library', topic: 'knowledge' })
export const libraryFiles = new Table<LibraryFile>({
  name: 'libraryFiles',
  noun: 'library file',
  topic: 'knowledge',
  json: ['error'],
})

/** Reads the files one after another. Each succeeds or fails alone, and one that was removed meanwhile is skipped. */
export async function importFiles(team: Team, files: LibraryFile[]): Promise<void> {
  for (const file of files) {
    if (team.closing.aborted) return
    if (!libraryFiles.find(team, file.id)) continue
    const error = await team.knowledge
      .importFile({ ...file, path: uploadPath(team.config.dataRoot, file) })
      .catch(phraseOf)
    if (team.closing.aborted || !libraryFiles.find(team, file.id)) continue
    libraryFiles.update(team, file.id, { state: error === null ? 'draft' : 'failed', error })
  }
}

export function resumeImports(team: Team): void {
  team.background(importFiles(team, libraryFiles.where(team, "state = 'importing' ORDER BY rowid")))
}

export function publishLibrary(team: Team, libraryId: string): void {
  const { revision } = libraries.get(team, libraryId)
  libraryFiles.remove(team, "libraryId = ? AND state = 'removed'", libraryId)
  for (const { id, name } of libraryFiles.where(team, "libraryId = ? AND state = 'draft' ORDER BY rowid", libraryId)) {
    libraryFiles.remove(team, "libraryId = ? AND name = ? AND state = 'published'", libraryId, name)
    libraryFiles.update(team, id, { state: 'published' })
  }
  libraries.update(team, libraryId, { revision: revision + 1 })
}

/** What the agent is bound to at this moment, each under a name of its own. */
export function sourcesOf(team: Team, agent: Agent): Source[] {
  const taken = new Set<string>()
  const unique = (wanted: string): string => {
    const stem = wanted.replace(/[\\/]/g, '_') || 'root'
    let name = stem
    for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`
    taken.add(name)
    return name
  }
  return [
    ...agent.knowledgeFolders.map((folder) => ({ name: unique(basename(folder)), folder })),
    ...agent.libraryIds.map((libraryId) => ({
      name: unique(libraries.get(team, libraryId).name),
      files: libraryFiles
        .where(team, "libraryId = ? AND state IN ('published', 'removed') ORDER BY name", libraryId)
        .map((file) => ({ name: file.name, hash: file.hash, path: uploadPath(team.config.dataRoot, file) })),
    })),
  ]
}
