// Bringing in what people already have: a team file, Markdown agent files, and a folder's skills.
import { invalid, phraseOf, type CohortError } from '../../contract/errors.ts'
import { AGENT_FILE, type Imported, type OfferedAgent } from '../../contract/imports.ts'
import type { Parsed } from '../../contract/index.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { confine } from '../../paths/confine.ts'
import { chosenFolder } from '../../paths/folders.ts'
import { listed } from '../../text/clip.ts'
import { readAgentFile, type AgentFile, type Counterparts } from '../agents/agent-file.ts'
import { claudeFolder, markdownFiles, readMarkdown, skillNames } from '../agents/find-files.ts'
import { addSkillFolder } from '../agents/save.ts'
import { listAgents } from '../agents/store.ts'
import type { Call, Handlers, Team } from '../dispatch/team.ts'
import { requireWorkspace } from '../files/workspace.ts'
import { activeGroup } from '../groups/store.ts'
import { isReadingTool } from '../sessions/policy.ts'
import { updateGroup } from './group-settings.ts'
import { lowerAccess } from './lower-access.ts'
import { prepareImport, readTeamFile, type TeamFile } from './team-file.ts'

const README = /(?:^|\/)readme[^/]*$/i

interface Found {
  files: (AgentFile & { file: string })[]
  skills: { folder: string; names: string[] } | null
  skipped: Phrase[]
}

export const importHandlers = {
  'team.import': {
    async prepare(call, { text, fileName = 'The team file' }) {
      return AGENT_FILE.test(fileName) || text.trimStart().startsWith('---')
        ? prepareAgents(call, [requireAgent(text, fileName, await counterpartsOf(call.team))])
        : prepareTeam(call, readTeamFile(text, fileName))
    },
  },
  async 'folder.offer'({ team }, source) {
    const { files, skills, skipped } = await look(team, source)
    const existing = existingIds(team)
    const agents = files.map(({ file, settings, description, readOnly, notes }): OfferedAgent => ({
      file,
      name: settings.name,
      description,
      readOnly,
      notes,
      agentId: existing.get(identityOf(settings)) ?? null,
    }))
    return { agents, skills: skills?.names ?? [], skipped }
  },
  'folder.import': {
    async prepare(call, input) {
      const { team } = call
      const { files, skills, skipped } = await look(team, input)
      const chosen = files.filter(({ file }) => input.files?.includes(file) ?? true)
      const gone = input.files?.find((wanted) => !chosen.some(({ file }) => file === wanted))
      if (gone !== undefined) throw noAgentIn(gone)
      if (chosen.length === 0 && !(input.skills && skills && input.groupId))
        throw skipped[0] ? invalid(skipped[0].en, skipped[0].zh) : noAgentIn(input.folder)
      const add = await prepareAgents(call, chosen)
      return () => {
        const added = add()
        const members = input.groupId ? activeGroup(team, input.groupId).memberIds : []
        const everyone = [...new Set([...members, ...added.agentIds])]
        if (input.groupId && everyone.length > members.length) updateGroup(call, input.groupId, { memberIds: everyone })
        if (input.skills && skills) for (const agentId of everyone) addSkillFolder(team, agentId, skills.folder)
        return { ...added, leftOut: [...added.leftOut, ...(input.files ? [] : skipped)] }
      }
    },
  },
} satisfies Partial<Handlers>

function noAgentIn(place: string): CohortError {
  return invalid(
    `There is no agent in ${place}. An agent file is Markdown that begins with its name and description between two lines of "---".`,
    `${place} 中没有 Agent 定义。Agent 文件是 Markdown，开头在两行“---”之间写明 name 和 description。`,
  )
}

function requireAgent(text: string, fileName: string, here: Counterparts): AgentFile {
  const agent = readAgentFile(text, fileName, here)
  if (!agent) throw noAgentIn(fileName)
  return agent
}

async function counterpartsOf({ host }: Team): Promise<Counterparts> {
  const catalog = await host.catalog()
  const tools = (await host.presetTools(catalog.defaults.preset)).map(({ name }) => name)
  return { catalog, tools, isReading: isReadingTool }
}

async function look(team: Team, { folder: typed, anywhere }: Parsed<'folder.offer'>): Promise<Found> {
  const folder = chosenFolder(typed)
  const found: Found = { files: [], skills: null, skipped: [] }
  const skip = (error: unknown): void => void found.skipped.push(phraseOf(error))
  const start = claudeFolder(folder, 'agents') ?? (anywhere ? '' : undefined)
  const skills = claudeFolder(folder, 'skills')
  if (start === undefined && skills === undefined) return found
  const here = await counterpartsOf(team)
  const others: string[] = []
  for (const file of start === undefined ? [] : await markdownFiles(folder, start)) {
    try {
      const agent = readAgentFile(await readMarkdown(folder, file), file, here)
      if (agent) found.files.push({ ...agent, file })
      else if (!README.test(file)) others.push(file)
    } catch (error) {
      skip(error)
    }
  }
  if (others.length > 0) skip(noAgentIn(listed(others)))
  if (skills) found.skills = (await skillsIn(team, folder, skills, skip).catch(skip)) ?? null
  return found
}

/** An agent may read its skill folders, so a link must not make one of a folder that the human didn't choose. */
async function skillsIn(
  team: Team,
  root: string,
  path: string,
  skip: (error: unknown) => void,
): Promise<Found['skills']> {
  const folder = await confine(root, path)
  requireWorkspace(team, folder)
  const names = await skillNames(folder, skip)
  return names.length > 0 ? { folder, names } : null
}

function identityOf({ name, role }: { name: string; role: string }): string {
  return `${name}\n${role}`
}

function existingIds(team: Team): Map<string, string> {
  return new Map(listAgents(team).map((agent) => [identityOf(agent), agent.id]))
}

async function prepareAgents(call: Call, files: AgentFile[]): Promise<() => Imported> {
  const { permissions } = await call.team.host.catalog()
  const readOnlyId = permissions.find(({ readOnly }) => readOnly)?.id ?? 'read-only'
  const existing = existingIds(call.team)
  const leftOut: Phrase[] = []
  const keptIds: string[] = []
  const agents: TeamFile['agents'] = []
  for (const [identity, file] of new Map(files.map((each) => [identityOf(each.settings), each]))) {
    const { name } = file.settings
    const agentId = existing.get(identity)
    const notes = agentId ? [say('Already imported.', '此前已导入。')] : file.notes
    leftOut.push(...notes.map(({ en, zh }) => say(`${name}: ${en}`, `${name}：${zh}`)))
    if (agentId) keptIds.push(agentId)
    else agents.push({ ...file.settings, ...(file.readOnly && { permission: readOnlyId }) })
  }
  const add = await prepareTeam(call, { cohortTeam: 1, agents, groups: [] })
  return () => {
    const added = add()
    return { ...added, leftOut, agentIds: [...keptIds, ...added.agentIds] }
  }
}

async function prepareTeam(call: Call, wanted: TeamFile): Promise<() => Imported> {
  const { file, lowered } = await lowerAccess(call.team, wanted)
  const add = await prepareImport(call, file)
  return () => {
    const { agentIds, groupIds, flagged } = add()
    return { agentIds, agents: agentIds.length, groups: groupIds.length, lowered, flagged, leftOut: [] }
  }
}
