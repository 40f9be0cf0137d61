import type { Profile } from './store.ts'

/** Tools known to change nothing outside their own session. An unknown tool is never taken for one. */
const READING_TOOLS = new Set([
  'read',
  'read_image',
  'grep',
  'glob',
  'lsp',
  'web_search',
  'web_fetch',
  'skill',
  'todo_write',
  'ask_user_question',
])

/** Tools that start other agents or further turns, behind the scheduler's back. */
const ORCHESTRATING_TOOL =
  /^(subagent.*|workflow|ralph|(create|get|update)_goal|send_message|session_send_message|(interrupt|wait)_agent|list_agents|spawn_teammate|team_.*|agent_teams?_.*|schedule_.*|exit_plan_mode)$/

/** Cohort records and guards a session's paths from the one folder that it was made in. */
const MOVING_TOOL = /^(working_directory|create_worktree)$/

/** These reach every MCP server, whichever were chosen. */
const MCP_RESOURCE_TOOL = /^(list|read)_mcp_resource/

export const SHELL_TOOLS = ['bash', 'pwsh']

export function isReadingTool(tool: string): boolean {
  return READING_TOOLS.has(tool)
}

export function isOnByDefault(tool: string): boolean {
  return !ORCHESTRATING_TOOL.test(tool) && !MCP_RESOURCE_TOOL.test(tool)
}

export function isOffered(tool: string): boolean {
  return !MOVING_TOOL.test(tool)
}

export function mcpServerOf(tool: string): string | null {
  return /^mcp__(.+?)__/.exec(tool)?.[1] ?? null
}

/** Why a session with this profile may not call one of its preset's tools, if it may not. */
export function toolRefusal(
  profile: Pick<Profile, 'readOnly' | 'tools' | 'mcpServers'>,
  tool: string,
): string | undefined {
  if (profile.readOnly && !isReadingTool(tool)) return `This session is read-only, so ${tool} is not available.`
  if (!isOffered(tool)) return `An agent stays in its workspace, so ${tool} is not available.`
  const server = mcpServerOf(tool)
  const chosen =
    server === null
      ? // `run_code` only carries other calls, and each of those is checked.
        tool === 'run_code' || (profile.tools?.includes(tool) ?? isOnByDefault(tool))
      : (profile.mcpServers?.includes(server) ?? true)
  return chosen ? undefined : `The human has not allowed ${tool} for this agent.`
}
