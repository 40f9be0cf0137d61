import { messageOf, refused } from '../../contract/errors.ts'
import { handleKey } from '../../contract/handles.ts'
import type { Delegation } from '../../contract/oversight.ts'
import { realFolder } from '../../paths/folders.ts'
import { typedPath } from '../../paths/folders.ts'
import { Table } from '../../store/table.ts'
import { listAgents } from '../agents/store.ts'
import { runIn } from '../dispatch/drive.ts'
import { requireSoundPreset } from '../dispatch/seats.ts'
import type { Team } from '../dispatch/team.ts'
import { chosenWorkspace } from '../files/workspace.ts'
import { delegationCard, isApproved } from '../prompts/consent.ts'
import { asMember } from '../sessions/overrides.ts'
import { profileFor } from '../sessions/profile.ts'
import { sessions, type Profile } from '../sessions/store.ts'
import { runChild } from './child.ts'

export const delegations = new Table<Delegation>({ name: 'delegations', noun: 'delegation', topic: 'sessions' })

export interface Target {
  id: string
  name: string
  builtin: boolean
}

interface Resolved {
  label: string
  agentId: string | null
  profile: Profile
  ownFolder: string | null
}

export async function listTargets(team: Team): Promise<Target[]> {
  const { presets } = await team.host.catalog()
  const enabled = listAgents(team).filter((agent) => agent.enabled)
  return [...presets, ...enabled.map(({ handle, name }) => ({ id: `#${handle}`, name, builtin: false }))]
}

export async function delegate(
  team: Team,
  callerSessionId: string,
  { preset, task, cwd }: { preset: string; task: string; cwd?: string },
  signal: AbortSignal,
): Promise<string> {
  const callerFolder = team.host.liveSession(callerSessionId)?.cwd ?? ''
  const folder = chosenWorkspace(team, typedPath(cwd ?? '', callerFolder))
  const groupId = team.turns.get(callerSessionId)?.groupId ?? null
  const { label, agentId, profile, ownFolder } = await resolveTarget(team, preset.trim(), folder, groupId)
  const needs = {
    agentId,
    exclusive: agentId === null ? [] : [agentId],
    slot: false,
    group: null,
    workspace: profile.readOnly ? null : realFolder(folder),
    // A turn typed into a session ahead of a run goes under that run's claim.
    callerId: (runIn(team, callerSessionId) ?? team.turns.get(callerSessionId))?.id,
  }
  const refuseEndlessWait = (): void => {
    const blockers = team.scheduler.blockersOf({ id: '', ...needs })
    if (blockers.some(({ id }) => id === needs.callerId || team.scheduler.isWaitingOnCall(id))) {
      throw refused(
        `${label} can't start before this turn ends, so the wait would never end. Do the task yourself, or choose another target.`,
      )
    }
  }
  refuseEndlessWait()

  const callerAgentId = sessions.find(team, callerSessionId)?.agentId ?? null
  const { id } = delegations.insert(team, {
    id: team.newId('delegation'),
    callerSessionId,
    callerAgentId,
    sessionId: null,
    target: label,
    task,
    state: 'asking',
    error: null,
    createdAt: team.clock.now(),
  })
  let declined = false
  try {
    const foreign = ![callerFolder, ownFolder].some((known) => known && realFolder(known) === realFolder(folder))
    const card = delegationCard({ target: label, task, folder, foreign, permission: profile.permission })
    declined = !isApproved(await team.host.ask(callerSessionId, card, signal))
    if (declined) throw refused('The human declined this delegation. Nothing was started.')
    refuseEndlessWait()
    delegations.update(team, id, { state: 'running' })
    const onStart = (sessionId: string): void => void delegations.update(team, id, { sessionId })
    const text = await runChild(
      team,
      { kind: 'delegate', parentId: callerSessionId, agentId, profile, task, needs, onStart },
      signal,
    )
    delegations.update(team, id, { state: 'completed' })
    return text
  } catch (error) {
    delegations.update(team, id, {
      state: declined ? 'declined' : signal.aborted ? 'cancelled' : 'failed',
      error: messageOf(error),
    })
    throw signal.aborted ? refused('The caller was cancelled, and the delegation with it.') : error
  }
}

export function interruptDelegations(team: Team): void {
  for (const { id } of delegations.where(team, "state IN ('asking', 'running')"))
    delegations.update(team, id, { state: 'interrupted' })
}

async function resolveTarget(team: Team, name: string, cwd: string, groupId: string | null): Promise<Resolved> {
  const { presets, defaults } = await team.host.catalog()
  const preset = presets.find(({ id }) => id === name)
  if (preset) {
    const { permission, model } = defaults
    const profile: Profile = {
      digest: '',
      persona: null,
      cwd,
      preset: preset.id,
      permission,
      model,
      readOnly: team.host.isReadOnly(permission),
      tools: null,
      mcpServers: null,
      skills: null,
      skillFolders: [],
      cohortTools: [],
    }
    return { label: preset.id, agentId: null, profile, ownFolder: null }
  }
  const agent = listAgents(team).find(({ handle, enabled }) => enabled && handleKey(handle) === handleKey(name))
  if (!agent)
    throw refused(
      `There is no target "${name}". Use one of: ${(await listTargets(team)).map(({ id }) => id).join(', ')}.`,
    )
  await requireSoundPreset(team, agent)
  return {
    label: `#${agent.handle}`,
    agentId: agent.id,
    profile: profileFor(team, asMember(team, groupId, agent), 'delegate', cwd),
    ownFolder: agent.workspace,
  }
}
