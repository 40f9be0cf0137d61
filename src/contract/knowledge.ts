import * as z from 'zod'
import { change, read } from './action.ts'
import { id, nothing, path, query, storedFile, text, title } from './fields.ts'

import type { Phrase } from './phrase.ts'

export const memoryText = z.string().trim().min(1, 'must not be empty').max(2000)

export interface Memory {
  id: string
  /** `agent:<id>` or `workspace:<real path>`. */
  scope: string
  agentId: string
  text: string
  confirmed: boolean
  /** The session that proposed it; null when the human wrote it. */
  sessionId: string | null
  createdAt: number
}

export interface LibraryFile {
  id: string
  libraryId: string
  name: string
  hash: string
  /** Agents see `published` files, and `removed` ones until the next publication. */
  state: 'importing' | 'failed' | 'draft' | 'published' | 'removed'
  error: Phrase | null
  /** What agents can't read of it, such as scanned pages. */
  warning: Phrase | null
}

export interface Library {
  id: string
  name: string
  revision: number
}

const note = z.strictObject({ agentId: id, path: path.min(1) })
const library = z.strictObject({ libraryId: id })

export const knowledgeActions = {
  'memory.list': read<{ memories: (Memory & { similar: Memory | null })[] }>()(
    'List proposed and confirmed memories, of all agents or one.',
    z.strictObject({ agentId: id.optional(), query: query.optional() }),
    ['memory', 'agents'],
  ),
  'memory.add': change<Memory>()('Store a confirmed memory.', z.strictObject({ agentId: id, text: memoryText })),
  'memory.confirm': change()(
    'Confirm or reword a memory, optionally in place of another.',
    z.strictObject({ memoryId: id, text: memoryText.optional(), replaces: id.optional() }),
  ),
  'memory.forget': change()('Reject a proposal or forget a memory.', z.strictObject({ memoryId: id })),
  'note.list': read<{ paths: string[] }>()("List an agent's notes.", z.strictObject({ agentId: id }), ['notes']),
  'note.read': read<{ text: string }>()('Read a note.', note, ['notes']),
  'note.write': change()('Write a note.', note.extend({ text })),
  'note.delete': change()('Delete a note.', note),
  'library.list': read<{ libraries: (Library & { files: LibraryFile[] })[] }>()('List libraries.', nothing, [
    'knowledge',
  ]),
  'library.create': change<Library>()('Create an empty library.', z.strictObject({ name: title })),
  'library.delete': change()('Delete a library and unbind it from every agent.', library),
  'library.import': change()(
    'Start reading uploaded files into the draft.',
    library.extend({ files: z.array(storedFile).min(1).max(1000) }),
  ),
  'library.removeFile': change()('Cancel an import, or take a file out of the draft.', z.strictObject({ fileId: id })),
  'library.publish': change()('Make the draft the revision that agents see.', library),
}
