import * as z from 'zod'
import { change, read } from './action.ts'
import { ANIMALS } from './avatars.ts'
import { filledText, hash, id, modelRef, name, nothing, path, title, type ModelRef } from './fields.ts'
import { HANDLE_PATTERN } from './handles.ts'
import type { Phrase } from './phrase.ts'
import { rule } from './problems.ts'
import { STARTER_KINDS } from './starter-teams.ts'

const handle = z
  .string()
  .trim()
  .regex(HANDLE_PATTERN, rule('must be 1 to 32 letters, digits, "_" or "-"', '必须是 1 到 32 个文字、数字、“_”或“-”'))
const names = z.array(id).max(1000)
const folders = z.array(path.min(1)).max(100)

export const agentSettings = z.strictObject({
  name: name.min(1, 'must not be empty'),
  role: filledText,
  handle,
  /** An animal's name, or the hash of an uploaded PNG. */
  avatar: z.union([z.enum(ANIMALS), hash]),
  /** Null follows DSH's default at the time a session starts. */
  model: modelRef.nullable(),
  /** One of the model's efforts, such as `off` or `high`. Null follows DSH's setting. */
  reasoningEffort: id.nullable(),
  fallbackModel: modelRef.nullable(),
  preset: id,
  permission: id,
  workspace: path,
  storage: path,
  /** Null is every tool of the preset that starts no other agent or turn. */
  tools: names.nullable(),
  /** Null is every skill that is found. */
  skills: names.nullable(),
  skillFolders: folders,
  mcpServers: names,
  knowledgeFolders: folders,
  libraryIds: names,
  memory: z.enum(['off', 'private', 'workspace']),
  helper: z.boolean(),
  delegation: z.boolean(),
  enabled: z.boolean(),
})
export type AgentSettings = z.infer<typeof agentSettings>
/** The defaults that depend on neither DSH nor the other agents. Empty folders become the agent's own. */
export const AGENT_DEFAULTS = {
  model: null,
  reasoningEffort: null,
  fallbackModel: null,
  workspace: '',
  storage: '',
  tools: null,
  skills: null,
  skillFolders: [],
  mcpServers: [],
  knowledgeFolders: [],
  libraryIds: [],
  memory: 'private',
  helper: false,
  delegation: false,
  enabled: true,
} satisfies Partial<AgentSettings>

export const newAgent = agentSettings.partial().required({ name: true, role: true })

export interface Agent extends AgentSettings {
  id: string
  deleted: boolean
}

/** What the human chose for one chat, or one member of a group, in place of the agent's settings. */
export interface Overrides {
  permission?: string
  model?: ModelRef
}

export interface Chat {
  id: string
  agentId: string
  sessionId: string
  /** Empty until the first message names it. A control chat goes by its group's title until it is renamed. */
  title: string
  pinned: boolean
  archived: boolean
  unread: boolean
  /** Set on a group's control chat. */
  groupId: string | null
  overrides: Overrides
  position: number
  updatedAt: number
}

export type Activity = 'waiting' | 'running' | 'queued' | 'idle'

export interface Catalog {
  /** `alias`: its id on the other line of DSH, which stands for it too. */
  presets: { id: string; name: string; builtin: boolean; alias?: string }[]
  permissions: { id: string; name: string; readOnly: boolean; fullAccess: boolean }[]
  providers: { id: string; name: string; models: { id: string; name: string; efforts: string[]; images: boolean }[] }[]
  defaults: { preset: string; permission: string; model: ModelRef }
  folders: string[]
}

export interface Capabilities {
  tools: { name: string; description: string; reads: boolean; byDefault: boolean }[]
  mcpServers: string[]
  /** The preset has `run_code`. */
  runsCode: boolean
  skills: { name: string; description: string }[]
}

const sort = z.enum(['manual', 'recent'])
const archivedFilter = z.enum(['hide', 'include', 'only'])
export const preferences = z.strictObject({
  nickname: handle,
  chatSort: sort,
  groupSort: sort,
  /** For chats. */
  archived: archivedFilter,
  archivedGroups: archivedFilter,
})
export type Preferences = z.infer<typeof preferences>

const agent = z.strictObject({ agentId: id })
const chat = z.strictObject({ chatId: id })
type OpenedChat = { id: string; sessionId: string }

export const agentActions = {
  'agent.list': read<{ agents: Agent[] }>()(
    'List agents in their order.',
    z.strictObject({ includeDeleted: z.boolean().optional() }),
    ['agents'],
  ),
  'agent.create': change<Agent>()('Create an agent. All but the name and role has a default.', newAgent),
  'agent.update': change<Agent>()(
    'Change an agent. A running turn is not affected.',
    agentSettings.partial().extend({ agentId: id }),
  ),
  'agent.delete': change()('Stop an agent and take it out of every group. Its files and messages stay.', agent),
  'agent.problems': read<{ problems: Phrase[] }>()('Say what about an agent needs a review.', agent, ['agents']),
  'agent.capabilities': read<Capabilities>()(
    'List the tools, MCP servers and skills that a session would find.',
    z.strictObject({ preset: id, workspace: path, storage: path, skillFolders: folders }),
    [],
  ),
  'catalog.get': read<Catalog>()("List DSH's presets, permissions, models and known folders.", nothing, []),
  'team.starter': change<{ groupId: string }>()(
    'Create four agents and a group of them: a team for code, or one for research and writing.',
    z.strictObject({
      language: z.enum(['en', 'zh']).default('en'),
      kind: z.enum(STARTER_KINDS).default('code'),
      workspace: path.optional(),
    }),
  ),
  'team.export': read<{ text: string }>()('Write agents and groups as JSON, without history or paths.', nothing, []),
  'preferences.get': read<Preferences>()('Read the nickname and the view options.', nothing, ['settings']),
  'preferences.update': change<Preferences>()('Change the nickname or view options.', preferences.partial()),
  'order.set': change()(
    'Put agents, chats or groups in this order, and sort them by hand from now on.',
    z.strictObject({ of: z.enum(['agents', 'chats', 'groups']), ids: z.array(id).max(10_000) }),
  ),
  'chat.list': read<{ chats: (Chat & { activity: Activity; outdated: boolean })[] }>()(
    'List private chats; with `includeDeleted`, those of deleted agents too, as archived.',
    z.strictObject({ agentId: id.optional(), includeDeleted: z.boolean().optional() }),
    ['chats', 'agents', 'groups', 'activity'],
  ),
  'chat.create': change<OpenedChat>()('Start a private chat. Its session exists and can be prompted.', agent),
  'chat.open': change<OpenedChat>()("Bring a chat up to its agent's configuration and mark it read.", chat),
  'chat.retry': change()("Take up a chat's turn that failed at its provider.", chat),
  'chat.fork': change<OpenedChat>()("Copy a chat's history into an independent chat.", chat),
  'chat.delete': change()("Stop a chat and take it out of every list. DSH's log of it stays on disk.", chat),
  'chat.update': change()(
    'Rename, pin or archive a chat. Archiving stops it.',
    chat.extend({ title: title.optional(), pinned: z.boolean().optional(), archived: z.boolean().optional() }),
  ),
}
