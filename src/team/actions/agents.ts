import { join } from 'node:path'
import { handleKey } from '../../contract/handles.ts'
import { say } from '../../contract/phrase.ts'
import { typedPath } from '../../paths/folders.ts'
import { problemsOf } from '../agents/review.ts'
import { handleTaken, prepareAgentUpdate, prepareNewAgent } from '../agents/save.ts'
import { agents, listAgents, livingAgent } from '../agents/store.ts'
import { carryMemories } from '../memory/store.ts'
import { preferencesOf, updatePreferences } from '../base/preferences.ts'
import { cancelDispatches, stopTurns } from '../dispatch/cancel.ts'
import { openDispatches } from '../dispatch/store.ts'
import type { Call, Handlers } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { chats } from '../sessions/chats.ts'
import { capOverrides, isNarrower } from '../sessions/overrides.ts'
import { isOffered, isOnByDefault, isReadingTool, mcpServerOf } from '../sessions/policy.ts'
import { leaveAllGroups } from './group-settings.ts'
import { importHandlers } from './imports.ts'
import { prepareStarter } from './starter-team.ts'
import { exportTeam } from './team-file.ts'

export const agentHandlers = {
  'agent.list': ({ team }, { includeDeleted }) => ({ agents: listAgents(team, includeDeleted) }),
  'agent.create': { prepare: ({ team }, input) => prepareNewAgent(team, input) },
  'agent.update': {
    async prepare(call, { agentId, ...patch }) {
      const save = await prepareAgentUpdate(call.team, agentId, patch)
      return () => {
        const before = livingAgent(call.team, agentId)
        const agent = save()
        const isLowered = isNarrower(call.team, agent.permission, before.permission)
        if (isLowered) capOverrides(call.team, agent)
        carryMemories(call.team, before, agent)
        if (!agent.enabled) cancelAgentDispatches(call, agentId)
        if (isLowered || !agent.enabled) stopJobsInChats(call, agentId)
        return agent
      }
    },
  },
  'agent.delete'(call, { agentId }) {
    const { team } = call
    livingAgent(team, agentId)
    agents.update(team, agentId, { deleted: true })
    cancelAgentDispatches(call, agentId)
    leaveAllGroups(call, agentId)
    call.after(() => stopTurns(team, (turn) => turn.agentId === agentId))
    stopJobsInChats(call, agentId)
  },
  'agent.problems': async ({ team }, { agentId }) => ({ problems: await problemsOf(team, livingAgent(team, agentId)) }),
  async 'agent.capabilities'({ team }, { preset, workspace, storage, skillFolders }) {
    const all = await team.host.presetTools(preset)
    // The form asks while a folder is still being typed.
    const pathOf = (typed: string): string => typedPath(typed, team.config.dataRoot)
    const folders = [...(storage ? [join(pathOf(storage), 'skills')] : []), ...skillFolders.map(pathOf)]
    return {
      tools: all
        .filter((tool) => mcpServerOf(tool.name) === null && isOffered(tool.name))
        .map((tool) => ({ ...tool, reads: isReadingTool(tool.name), byDefault: isOnByDefault(tool.name) })),
      mcpServers: [...new Set(all.flatMap((tool) => mcpServerOf(tool.name) ?? []))],
      runsCode: await team.host.runsCode(preset),
      skills: await team.host.skills(preset, pathOf(workspace), folders),
    }
  },
  'catalog.get': ({ team }) => team.host.catalog(),
  'team.starter': { prepare: prepareStarter },
  'team.export': ({ team }) => ({ text: exportTeam(team) }),
  ...importHandlers,
  'preferences.get': ({ team }) => preferencesOf(team),
  'preferences.update'({ team }, patch) {
    const key = handleKey(patch.nickname ?? 'human')
    if (key === 'all' || agents.first(team, 'handleKey = ? AND NOT deleted', key)) throw handleTaken(key)
    return updatePreferences(team, patch)
  },
  'order.set'({ team }, { of, ids }) {
    const table = { agents, chats, groups }[of]
    const sort = of === 'chats' ? 'chatSort' : 'groupSort'
    if (of !== 'agents' && preferencesOf(team)[sort] === 'recent') {
      // The rows that weren't dragged stay as they were shown.
      for (const { id, updatedAt } of { chats, groups }[of].where(team, 'true'))
        table.update(team, id, { position: -updatedAt })
      updatePreferences(team, { [sort]: 'manual' })
    }
    for (const [position, id] of ids.entries()) table.update(team, id, { position })
  },
} satisfies Partial<Handlers>

function stopJobsInChats({ team, after }: Call, agentId: string): void {
  const own = chats.where(team, 'agentId = ?', agentId)
  after(() => Promise.all(own.map(({ sessionId }) => team.host.stopJobs(sessionId))))
}

function cancelAgentDispatches(call: Call, agentId: string): void {
  const own = openDispatches(call.team).filter((dispatch) => dispatch.agentId === agentId)
  cancelDispatches(call, own, say('The agent was disabled or deleted.', '该 Agent 已被停用或删除。'))
}
