import { basename } from 'node:path'
import type { Agent } from '../../contract/agents.ts'
import { phraseOf } from '../../contract/errors.ts'
import type { Library, LibraryFile } from '../../contract/knowledge.ts'
import type { Source } from '../../knowledge/protocol.ts'
import { realFolder } from '../../paths/folders.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'
import { deleteAbandonedUploads, deleteIfUnused } from './unused.ts'
import { uploadPath } from './uploads.ts'
import { closedFolders } from './workspace.ts'

export const libraries = new Table<Library>({ name: 'libraries', noun: 'library', topic: 'knowledge' })
export const libraryFiles = new Table<LibraryFile>({
  name: 'libraryFiles',
  noun: 'library file',
  topic: 'knowledge',
  json: ['error', 'warning'],
})

/** Reads the files one after another. Each succeeds or fails alone, and one that was removed meanwhile is skipped. */
export async function importFiles(team: Context, files: LibraryFile[]): Promise<void> {
  for (const file of files) {
    if (team.closing.aborted) return
    if (!libraryFiles.find(team, file.id)) continue
    const { error, warning } = await team.knowledge
      .importFile({ ...file, path: uploadPath(team.config.dataRoot, file) })
      .catch((failure: unknown) => ({ error: phraseOf(failure), warning: null }))
    if (team.closing.aborted) return
    const state = libraryFiles.find(team, file.id)?.state
    if (!state) {
      await erase(team, [file])
      continue
    }
    team.db.transact(() => {
      team.db.run('DELETE FROM filesToReadAgain WHERE id = ?', file.id)
      // Only the human changes what is published.
      if (state === 'published' || state === 'removed')
        libraryFiles.update(team, file.id, { warning: error ?? warning })
      else libraryFiles.update(team, file.id, { state: error ? 'failed' : 'draft', error, warning })
    })
  }
}

/** The only way that a library loses files. What nothing else refers to then leaves the disk too. */
export function removeFiles(team: Context, clause: string, ...parameters: string[]): void {
  const removed = libraryFiles.remove(team, clause, ...parameters)
  if (removed.length > 0) team.db.afterCommit(() => team.background(erase(team, removed)))
}

async function erase(team: Context, files: LibraryFile[]): Promise<void> {
  deleteIfUnused(team, files)
  const inLibraries = new Set(libraryFiles.where(team, 'true').map(({ hash }) => hash))
  const gone = files.filter(({ hash }) => !inLibraries.has(hash))
  if (gone.length > 0) await team.knowledge.forget(gone)
}

export function resumeImports(team: Context): void {
  team.background(Promise.resolve(team).then(deleteAbandonedUploads))
  const unread = libraryFiles.where(team, "state = 'importing' OR id IN filesToReadAgain ORDER BY rowid")
  team.background(importFiles(team, unread))
}

export function publishLibrary(team: Context, libraryId: string): void {
  const { revision } = libraries.get(team, libraryId)
  const replaced = `state IN ('published', 'draft') AND EXISTS (SELECT 1 FROM libraryFiles AS newer WHERE libraryId = ?1
    AND state = 'draft' AND name = libraryFiles.name AND (libraryFiles.state = 'published' OR rowid > libraryFiles.rowid))`
  removeFiles(team, `libraryId = ?1 AND (state = 'removed' OR ${replaced})`, libraryId)
  for (const { id } of libraryFiles.where(team, "libraryId = ? AND state = 'draft'", libraryId))
    libraryFiles.update(team, id, { state: 'published' })
  libraries.update(team, libraryId, { revision: revision + 1 })
}

/** What the agent is bound to at this moment, each under a name of its own. */
export function sourcesOf(team: Context, agent: Agent): Source[] {
  const taken = new Set<string>()
  const unique = (wanted: string): string => {
    const stem = wanted.replace(/[\\/]/g, '_') || 'root'
    let name = stem
    for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`
    taken.add(name)
    return name
  }
  const closed = closedFolders(team).map(realFolder)
  return [
    ...agent.knowledgeFolders.map((folder) => ({ name: unique(basename(folder)), folder, closed })),
    ...agent.libraryIds.map((libraryId) => ({
      name: unique(libraries.get(team, libraryId).name),
      files: libraryFiles
        .where(team, "libraryId = ? AND state IN ('published', 'removed') ORDER BY name", libraryId)
        .map((file) => ({ name: file.name, hash: file.hash, path: uploadPath(team.config.dataRoot, file) })),
    })),
  ]
}
