import { matchQuery } from '../../text/full-text.ts'
import { agents, listAgents, livingAgent } from '../agents/store.ts'
import { callingAgent } from '../dispatch/caller.ts'
import type { Handlers } from '../dispatch/team.ts'
import { importFiles, libraries, libraryFiles, publishLibrary, removeFiles } from '../files/libraries.ts'
import { requireUpload } from '../files/uploads.ts'
import { deleteNote, listNotes, readNote, writeNote } from '../memory/notes.ts'
import {
  confirmMemory,
  forgetMemory,
  memories,
  memoryFolder,
  scopeOf,
  similarMemory,
  storeMemory,
} from '../memory/store.ts'

export const knowledgeHandlers = {
  'memory.list'({ team }, { agentId, query }) {
    const agent = agentId === undefined ? null : livingAgent(team, agentId)
    const match = matchQuery(query ?? '', 'starts')
    const rows = memories.where(
      team,
      `(?1 IS NULL OR agentId = ?1 OR scope = ?2) ${match ? 'AND number IN (SELECT rowid FROM memories_text(?3))' : 'AND ?3 IS NULL'}
       ORDER BY confirmed, number DESC LIMIT 500`,
      agentId ?? null,
      agent?.memory === 'workspace' ? scopeOf(agent) : null,
      match,
    )
    return {
      memories: rows.map((memory) => ({ ...memory, similar: memory.confirmed ? null : similarMemory(team, memory) })),
    }
  },
  'member.proposeMemory'(call, { text }) {
    const { team } = call
    const { agent, session } = callingAgent(call)
    const scope = scopeOf(agent, memoryFolder(team, session))
    storeMemory(team, { scope, agentId: agent.id, text, confirmed: false, sessionId: session.id })
  },
  'memory.add': ({ team }, { agentId, text }) =>
    storeMemory(team, { agentId, text, scope: scopeOf(livingAgent(team, agentId)), confirmed: true, sessionId: null }),
  'memory.confirm': ({ team }, { memoryId, text, replaces }) => confirmMemory(team, memoryId, text, replaces),
  'memory.forget': ({ team }, { memoryId }) => forgetMemory(team, memoryId),
  'note.list': async ({ team }, { agentId }) => ({ paths: await listNotes(livingAgent(team, agentId)) }),
  'note.read': async ({ team }, { agentId, path }) => ({ text: await readNote(livingAgent(team, agentId), path) }),
  'note.write': {
    async prepare({ team }, { agentId, path, text }) {
      await writeNote(livingAgent(team, agentId), path, text)
      return () => team.db.changed('notes')
    },
  },
  'note.delete': {
    async prepare({ team }, { agentId, path }) {
      await deleteNote(livingAgent(team, agentId), path)
      return () => team.db.changed('notes')
    },
  },
  'library.list': ({ team }) => ({
    libraries: libraries
      .where(team, 'true ORDER BY rowid')
      .map((library) => ({ ...library, files: libraryFiles.where(team, 'libraryId = ? ORDER BY rowid', library.id) })),
  }),
  'library.create': ({ team }, { name }) => libraries.insert(team, { id: team.newId('library'), name, revision: 0 }),
  'library.delete'({ team }, { libraryId }) {
    removeFiles(team, 'libraryId = ?', libraryId)
    libraries.remove(team, 'id = ?', libraries.get(team, libraryId).id)
    for (const { id, libraryIds } of listAgents(team, true)) {
      if (!libraryIds.includes(libraryId)) continue
      agents.update(team, id, {
        settings: { ...agents.get(team, id).settings, libraryIds: libraryIds.filter((other) => other !== libraryId) },
      })
    }
  },
  'library.import'({ team }, { libraryId, files }) {
    libraries.get(team, libraryId)
    const rows = files.map((file) => {
      requireUpload(team.config.dataRoot, file)
      removeFiles(team, "libraryId = ? AND name = ? AND state IN ('failed', 'draft')", libraryId, file.name)
      return libraryFiles.insert(team, {
        id: team.newId('file'),
        libraryId,
        ...file,
        state: 'importing',
        error: null,
        warning: null,
      })
    })
    team.db.afterCommit(() => team.background(importFiles(team, rows)))
  },
  'library.removeFile'({ team }, { fileId }) {
    const { state } = libraryFiles.get(team, fileId)
    if (state === 'published' || state === 'removed') libraryFiles.update(team, fileId, { state: 'removed' })
    else removeFiles(team, 'id = ?', fileId)
  },
  'library.publish': ({ team }, { libraryId }) => publishLibrary(team, libraryId),
} satisfies Partial<Handlers>
