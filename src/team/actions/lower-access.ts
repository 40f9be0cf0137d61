import { say, type Phrase } from '../../contract/phrase.ts'
import type { Team } from '../dispatch/team.ts'
import { isNarrower } from '../sessions/overrides.ts'
import type { TeamFile } from './team-file.ts'

/** A file may come from anyone, so it can't grant what is the human's to choose. */
export async function lowerAccess(team: Team, file: TeamFile): Promise<{ file: TeamFile; lowered: Phrase[] }> {
  const { defaults, presets, permissions } = await team.host.catalog()
  const withCode = new Set<string>()
  for (const { id, alias = id } of presets) {
    if (
      id !== defaults.preset &&
      file.agents.some(({ preset }) => preset === id || preset === alias) &&
      (await team.host.runsCode(id))
    )
      withCode.add(id).add(alias)
  }

  const lowered: Phrase[] = []
  const agents = file.agents.map(({ mcpServers = [], ...agent }) => {
    const { name, permission = defaults.permission, preset = defaults.preset } = agent
    const note = (en: string, zh: string): void => void lowered.push(say(`${name}: ${en}`, `${name}：${zh}`))
    if (team.host.reachOf(permission) === undefined) {
      // Nobody can tell how little it allowed.
      agent.permission = permissions.find(({ readOnly }) => readOnly)?.id ?? defaults.permission
      note(
        `its permission is ${agent.permission}, because this DSH has no ${permission}.`,
        `权限已改为 ${agent.permission}，因为此 DSH 没有 ${permission}。`,
      )
    } else if (permission !== defaults.permission && !isNarrower(team, permission, defaults.permission)) {
      agent.permission = defaults.permission
      note(
        `its permission was lowered from ${permission} to ${defaults.permission}.`,
        `权限已从 ${permission} 降为 ${defaults.permission}。`,
      )
    }
    if (withCode.has(preset)) {
      agent.preset = defaults.preset
      note(
        `its preset is ${defaults.preset}, because ${preset} has run_code.`,
        `预设已改为 ${defaults.preset}，因为 ${preset} 带有 run_code。`,
      )
    }
    if (mcpServers.length > 0)
      note(
        `its MCP servers were left out: ${mcpServers.join(', ')}.`,
        `未启用它的 MCP 服务器：${mcpServers.join('、')}。`,
      )
    return agent
  })
  // With no budget, nobody chose that it should only warn.
  const groups = file.groups.map((group) => (group.tokenBudget ? group : { ...group, stopAtBudget: true }))
  return { file: { ...file, agents, groups }, lowered }
}
