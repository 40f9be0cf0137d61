import { join } from 'node:path'
import type { Agent, Overrides } from '../../contract/agents.ts'
import { digestOf } from '../../store/receipts.ts'
import type { Context } from '../base/context.ts'
import { personaFor } from './persona.ts'
import type { CohortTool, Profile, SessionKind } from './store.ts'

const TOOLS_OF_KIND: Record<SessionKind, CohortTool[]> = {
  chat: ['notes', 'knowledge', 'memory', 'helper', 'presets', 'delegate', 'repair'],
  member: ['notes', 'knowledge', 'memory', 'helper', 'presets', 'delegate', 'repair', 'message', 'history', 'progress'],
  worker: ['notes', 'knowledge', 'memory', 'helper', 'presets', 'delegate', 'repair', 'worker', 'history', 'record'],
  captain: ['knowledge', 'memory', 'captain', 'history', 'record'],
  control: ['knowledge', 'control', 'history'],
  delegate: ['notes', 'knowledge', 'memory'],
  helper: [],
}

const READ_ONLY_KINDS = new Set<SessionKind>(['captain', 'control', 'helper'])

/**
 * The profile that a new session of this agent would get. Name, handle and avatar are no part of it.
 * An override changes it only by raising a read-only agent, which then needs other tools.
 */
export function profileFor(
  team: Context,
  agent: Agent,
  kind: SessionKind,
  cwd: string,
  overrides: Overrides = {},
): Profile {
  const readOnly =
    READ_ONLY_KINDS.has(kind) ||
    [agent.permission, overrides.permission ?? agent.permission].every((each) => team.host.isReadOnly(each))
  const allowed: Partial<Record<CohortTool, boolean>> = {
    knowledge: agent.knowledgeFolders.length + agent.libraryIds.length > 0,
    memory: agent.memory !== 'off',
    helper: agent.helper,
    presets: agent.delegation,
    delegate: agent.delegation,
    repair: team.config.workspacePermissionRepair && !readOnly,
  }
  const { preset, permission, model, tools, mcpServers, skills } = agent
  const chosen = {
    persona: personaFor(kind, agent.role, cwd),
    cwd,
    preset,
    permission,
    model,
    reasoningEffort: agent.reasoningEffort ?? undefined,
    readOnly,
    tools,
    mcpServers,
    skills,
    skillFolders: [join(agent.storage, 'skills'), ...agent.skillFolders],
    cohortTools: TOOLS_OF_KIND[kind].filter((tool) => allowed[tool] ?? true),
  }
  return { ...chosen, digest: digestOf(chosen), model: model ?? team.host.defaultModel() }
}
