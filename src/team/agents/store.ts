import type { Agent, AgentSettings } from '../../contract/agents.ts'
import { CohortError, refused } from '../../contract/errors.ts'
import { Table } from '../../store/table.ts'
import type { Context } from '../base/context.ts'

export interface AgentRow {
  id: string
  handleKey: string
  settings: AgentSettings
  /** The base preset's declaration when the human last saved the agent. */
  presetFingerprint: string
  position: number
  deleted: boolean
}

export const agents = new Table<AgentRow>({
  name: 'agents',
  noun: 'agent',
  topic: 'agents',
  json: ['settings'],
  flags: ['deleted'],
})

export function toAgent({ id, settings, deleted }: AgentRow): Agent {
  return { id, ...settings, deleted }
}

/** A kept row is replaced when it is written, and its agent goes with it. */
const ofRows = new WeakMap<AgentRow, Agent>()

/** Deleted agents too: old messages and runs still name them. */
export function agentOf(team: Context, agentId: string): Agent {
  const row = agents.kept(team, agentId)
  if (!ofRows.has(row)) ofRows.set(row, Object.freeze(toAgent(row)))
  return ofRows.get(row) as Agent
}

export function livingAgent(team: Context, agentId: string): Agent {
  const agent = agentOf(team, agentId)
  if (agent.deleted) throw new CohortError('not-found', `${agent.name} was deleted.`, `${agent.name} 已被删除。`)
  return agent
}

export function enabledAgent(team: Context, agentId: string): Agent {
  const agent = livingAgent(team, agentId)
  if (!agent.enabled)
    throw refused(`${agent.name} is disabled. Enable it on its page.`, `${agent.name} 已停用。请在它的页面中启用。`)
  return agent
}

export function listAgents(team: Context, includeDeleted = false): Agent[] {
  return agents.where(team, '? OR NOT deleted ORDER BY position', Number(includeDeleted)).map(toAgent)
}

export function mentionOf(team: Context, agentId: string): string {
  return `#${agentOf(team, agentId).handle}`
}
