import * as z from 'zod'
import { change, read } from './action.ts'
import { id, path, title } from './fields.ts'
import type { Phrase } from './phrase.ts'

export const AGENT_FILE = /\.(?:md|markdown)$/i
export const AGENT_FILES_MAX = 1000

export interface OfferedAgent {
  /** Relative to the folder, with `/`. */
  file: string
  name: string
  description: string
  readOnly: boolean
  /** What the file has that won't come along. */
  notes: Phrase[]
  /** The agent that already has this name and role. It isn't imported twice. */
  agentId: string | null
}

export interface Offer {
  agents: OfferedAgent[]
  skills: string[]
  /** The files that can't be imported, each with why. */
  skipped: Phrase[]
}

export interface Imported {
  agents: number
  groups: number
  /** Of the new agents, and of those that were there already. */
  agentIds: string[]
  /** The access that was taken away. */
  lowered: Phrase[]
  /** What must be put right before it can run. */
  flagged: Phrase[]
  /** What had no counterpart, was skipped or was there already. */
  leftOut: Phrase[]
}

const source = z.strictObject({
  folder: path.min(1),
  /** Where there is no `.claude/agents`, take the whole folder for one of agent files. */
  anywhere: z.boolean().default(false),
})

export const importActions = {
  'team.import': change<Imported>()(
    'Add the agents and groups of an export, all of them or none, or the agent of a Markdown file. Says what access it took from them, and what needs a look.',
    z.strictObject({ text: z.string(), fileName: title.optional() }),
  ),
  'folder.offer': read<Offer>()(
    "List the agents in a folder's `.claude/agents`, and the skills in its `.claude/skills`.",
    source,
    [],
    ['human'],
  ),
  'folder.import': change<Imported>()(
    "Import the agents that a folder offers, or those of `files`. With `groupId` they join that group. With `skills`, they and the group's members get the folder's skills.",
    source.extend({
      files: z.array(path).max(AGENT_FILES_MAX).optional(),
      skills: z.boolean().default(false),
      groupId: id.optional(),
    }),
  ),
}
