// How Cohort runs a command itself: in a member's sandbox, with no model and no agent.
import { AGENT_DEFAULTS, type Agent } from '../../contract/agents.ts'
import { refused } from '../../contract/errors.ts'
import type { NamedRun } from '../../contract/checks.ts'
import type { Check, CheckEnd } from '../../host/port.ts'
import { clipOutput } from '../../text/command-output.ts'
import { agentOf } from '../agents/store.ts'
import type { Team } from '../dispatch/team.ts'
import { requireWorkspace } from '../files/workspace.ts'
import { boundsOf, showHostCall } from '../sessions/bounds.ts'
import { asMember } from '../sessions/overrides.ts'
import { SHELL_TOOLS, toolRefusal } from '../sessions/policy.ts'
import { profileFor } from '../sessions/profile.ts'
import { saveLog } from './check-logs.ts'

const STREAM_CHARACTERS_MAX = 4000

/** Where a command runs, and with whose rights. */
export interface Place {
  groupId: string | null
  member: Agent
  cwd: string
  /** More folders that it may read. */
  readable: string[]
  /** What is installed for a member to work on may share files with its cache, and so takes the member's own. */
  isForMember?: boolean
}

export async function hasShell(team: Team, groupId: string | null, member: Agent): Promise<boolean> {
  const profile = profileFor(team, asMember(team, groupId, member), 'worker', member.workspace)
  const tools = await team.host.presetTools(profile.preset)
  return tools.some(({ name }) => SHELL_TOOLS.includes(name) && toolRefusal(profile, name) === undefined)
}

/** The member whose sandbox the project's own commands get: the most confined of those that can write and run commands. */
export async function checkerAmong(team: Team, groupId: string | null, memberIds: string[]): Promise<Agent> {
  const reachOf = (member: Agent): number => team.host.reachOf(asMember(team, groupId, member).permission) ?? 0
  const members = memberIds.length > 0 ? memberIds.map((id) => agentOf(team, id)) : [await standIn(team)]
  const writers = members.filter((member) => member.enabled && reachOf(member) > 0)
  for (const member of writers.toSorted((a, b) => reachOf(a) - reachOf(b)))
    if (await hasShell(team, groupId, member)) return member
  throw refused(
    "The project's commands run in a member's sandbox, and no enabled member can both write and run commands.",
    '项目的命令在成员的沙箱中运行，但没有既能写入又能运行命令的已启用成员。',
  )
}

/** Settings are tried before there is a team, with the rights that a new agent would get. It has no id. */
async function standIn(team: Team): Promise<Agent> {
  const { preset, permission } = (await team.host.catalog()).defaults
  return { ...AGENT_DEFAULTS, id: '', name: '', handle: '', role: '', avatar: '', preset, permission, deleted: false }
}

export async function runCheck(team: Team, place: Place, command: string, signal: AbortSignal): Promise<NamedRun> {
  const { groupId, member, cwd, readable, isForMember } = place
  requireWorkspace(team, cwd)
  if (!(await hasShell(team, groupId, member)))
    throw refused('The check was not run: its owner has no shell tool.', '未运行检查：其负责人没有命令行工具。')
  const profile = profileFor(team, asMember(team, groupId, member), 'worker', cwd)
  const owner = { agentId: member.id || null, groupId, chatId: null, profile }
  const bounds = boundsOf(team, owner, readable)
  const check: Check = {
    command,
    cwd,
    permission: profile.permission,
    bounds: isForMember ? { ...bounds, caches: { ...bounds.caches, checks: bounds.caches.commands } } : bounds,
    timeoutMs: team.config.checkTimeoutMs,
    onCalledHost: () => showHostCall(team, owner),
  }
  const end = await team.host.runCheck(check, signal)
  signal.throwIfAborted()
  return { command, exitCode: end.exitCode, ...(end.hung && { hung: true }), ...(await keepOutput(team, end)) }
}

async function keepOutput(team: Team, { stdout, stderr }: CheckEnd): Promise<Pick<NamedRun, 'output' | 'logId'>> {
  const streams = [stdout, stderr].filter(Boolean)
  const output = streams.map((text) => clipOutput(text, STREAM_CHARACTERS_MAX)).join('\n')
  if (streams.every(({ length }) => length <= STREAM_CHARACTERS_MAX)) return { output }
  return { output, logId: await saveLog(team, streams.join('\n')) }
}
