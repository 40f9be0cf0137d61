import * as z from 'zod'
import { newAgent } from '../../contract/agents.ts'
import { ANIMALS } from '../../contract/avatars.ts'
import { CohortError, invalid, messageOf } from '../../contract/errors.ts'
import { BODY_BYTES_MAX } from '../../contract/fields.ts'
import { groupSettings } from '../../contract/groups.ts'
import { handleKey, suggestHandle } from '../../contract/handles.ts'
import { parse } from '../../contract/parse.ts'
import { rule } from '../../contract/problems.ts'
import { modelProblems } from '../agents/review.ts'
import { insertAgent, isHandleTaken } from '../agents/save.ts'
import { agentOf, listAgents } from '../agents/store.ts'
import type { Call, Team } from '../dispatch/team.ts'
import { groups } from '../groups/store.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { createGroup, lacksCrew, NEEDS_CREW } from './group-settings.ts'

/** What only means something on this machine stays out of the file. */
const portableAgent = newAgent
  .omit({ workspace: true, storage: true, skillFolders: true, knowledgeFolders: true, libraryIds: true })
  .extend({ avatar: z.enum(ANIMALS).optional().catch(undefined) })
const portableGroup = groupSettings
  .omit({ memberIds: true, leadId: true, workspace: true, worktrees: true, passEnv: true })
  // A file from someone else must not choose commands that run here, nor what a verdict rests on.
  .omit({ checks: true, carry: true, setup: true, protect: true, needsAcceptance: true })
  .omit({ unattended: true, parallelWorks: true })
  .partial()
  .extend({ members: z.array(z.string()).min(1), lead: z.string().optional() })
const teamFile = z.strictObject({
  cohortTeam: z.literal(
    1,
    rule(
      'must be 1, the only version of the team file that this Cohort reads',
      '必须是 1，此 Cohort 只能读取这一版本的团队文件',
    ),
  ),
  agents: z.array(portableAgent).max(1000),
  groups: z.array(portableGroup).max(1000).default([]),
})
export type TeamFile = z.infer<typeof teamFile>

/** No preset has this fingerprint, so one that turns up later is reviewed before it runs. */
const UNREVIEWED = 'unreviewed'

export function exportTeam(team: Team): string {
  const handleOf = (agentId: string): string => agentOf(team, agentId).handle
  const file: TeamFile = {
    cohortTeam: 1,
    agents: listAgents(team).map((agent) => portableAgent.strip().parse(agent)),
    groups: groups
      .where(team, 'NOT archived ORDER BY position')
      .map(({ settings }) =>
        portableGroup
          .strip()
          .parse({ ...settings, members: settings.memberIds.map(handleOf), lead: handleOf(settings.leadId) }),
      ),
  }
  return `${JSON.stringify(file, null, 2)}\n`
}

export function readTeamFile(text: string, fileName: string): TeamFile {
  if (Buffer.byteLength(text) > BODY_BYTES_MAX)
    throw new CohortError('too-large', `${fileName} is over the limit of 4 MiB.`, `${fileName} 超过 4 MiB 的上限。`)
  let json: unknown
  try {
    // `trim` also takes off the byte-order mark that Windows editors add.
    json = JSON.parse(text.trim())
  } catch (error) {
    const line = /line (\d+)/.exec(messageOf(error))?.[1]
    throw invalid(
      `${fileName} is not JSON${line ? ` (line ${line})` : ''}. Choose a file that Cohort exported.`,
      `${fileName} 不是有效的 JSON${line ? `（第 ${line} 行）` : ''}。请选择由 Cohort 导出的文件。`,
    )
  }
  return parse(teamFile, json, fileName)
}

/**
 * An agent whose handle is taken gets a numbered one; nothing that exists is overwritten. What can't run here as it is
 * still arrives, and is `flagged` by name.
 */
export async function prepareImport(
  call: Call,
  file: TeamFile,
): Promise<() => { agentIds: string[]; groupIds: string[]; flagged: Phrase[] }> {
  const { team } = call
  const { defaults } = await team.host.catalog()
  const flagged: Phrase[] = []
  const flag = (name: string, { en, zh }: Phrase): void => void flagged.push(say(`${name}: ${en}`, `${name}：${zh}`))
  const given = new Set<string>()
  const prepared = new Map<string, () => { id: string }>()
  for (const { avatar, ...agent } of file.agents) {
    const wanted = agent.handle ?? suggestHandle(agent.name, (key) => prepared.has(key))
    if (prepared.has(handleKey(wanted)))
      throw invalid(`The file has #${wanted} twice.`, `文件中 #${wanted} 出现了两次。`)
    const isTaken = (key: string): boolean => given.has(key) || isHandleTaken(team, key)
    const handle = isTaken(handleKey(wanted)) ? suggestHandle(wanted, isTaken) : wanted
    given.add(handleKey(handle))
    const { name, preset = defaults.preset, permission = defaults.permission } = agent
    const fingerprint = await team.host.presetFingerprint(preset)
    if (fingerprint === null)
      flag(
        name,
        say(
          `This DSH doesn't have the preset "${preset}". Choose another.`,
          `此 DSH 没有预设“${preset}”，请另选一个。`,
        ),
      )
    for (const problem of await modelProblems(team, agent)) flag(name, problem)
    const settings = { ...agent, ...(avatar && { avatar }), handle, preset, permission }
    prepared.set(handleKey(wanted), () => insertAgent(team, settings, fingerprint ?? UNREVIEWED))
  }
  return () => {
    const ids = new Map(Array.from(prepared, ([key, create]) => [key, create().id]))
    const idOf = (handle: string): string => {
      const id = ids.get(handleKey(handle))
      if (id) return id
      throw invalid(
        `A group names #${handle}, who is not in the file.`,
        `某个群引用了 #${handle}，但文件中没有这个 Agent。`,
      )
    }
    const groupIds = file.groups.map(({ members, lead, ...settings }) => {
      const group = createGroup(
        team,
        { ...settings, memberIds: members.map(idOf), ...(lead && { leadId: idOf(lead) }) },
        'as-it-was',
      )
      if (lacksCrew(team, group)) flag(group.title, NEEDS_CREW)
      return group.id
    })
    return { agentIds: [...ids.values()], groupIds, flagged }
  }
}
