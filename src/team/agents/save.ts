import { mkdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { AGENT_DEFAULTS, type Agent, type AgentSettings, type Catalog } from '../../contract/agents.ts'
import { ANIMALS } from '../../contract/avatars.ts'
import { CohortError, invalid, messageOf } from '../../contract/errors.ts'
import { AVATAR_BYTES_MAX } from '../../contract/fields.ts'
import { handleKey, RESERVED_HANDLES, suggestHandle } from '../../contract/handles.ts'
import type { Parsed } from '../../contract/index.ts'
import { chosenFolder } from '../../paths/folders.ts'
import type { Context } from '../base/context.ts'
import { preferencesOf } from '../base/preferences.ts'
import { libraries } from '../files/libraries.ts'
import { requireUpload } from '../files/uploads.ts'
import { chosenWorkspace } from '../files/workspace.ts'
import { agents, livingAgent, toAgent } from './store.ts'

type Patch = Partial<AgentSettings>

const PNG_SIGNATURE = '89504e470d0a1a0a'

/** Checks a new agent against the host, and returns the commit that stores it. */
export async function prepareNewAgent(team: Context, input: Parsed<'agent.create'>): Promise<() => Agent> {
  const catalog = await team.host.catalog()
  const { preset = catalog.defaults.preset, permission = catalog.defaults.permission } = input
  const presetFingerprint = await checkWithHost(team, catalog, { ...input, preset, permission })
  await checkEffort(team, input)
  return () => insertAgent(team, { ...input, preset, permission }, presetFingerprint)
}

export function insertAgent(
  team: Context,
  input: Parsed<'agent.create'> & Pick<AgentSettings, 'preset' | 'permission'>,
  presetFingerprint: string,
): Agent {
  const id = team.newId('agent')
  const position = team.db.get<{ next: number }>('SELECT coalesce(max(position) + 1, 0) AS next FROM agents')?.next ?? 0
  const settings: AgentSettings = {
    avatar: ANIMALS[position % ANIMALS.length] ?? 'fox',
    ...AGENT_DEFAULTS,
    ...input,
    handle: input.handle ?? suggestHandle(input.name, (key) => isHandleTaken(team, key)),
  }
  const row = { id, ...checkLocally(team, id, settings, settings), presetFingerprint, position, deleted: false }
  return toAgent(agents.insert(team, row))
}

export async function prepareAgentUpdate(team: Context, agentId: string, patch: Patch): Promise<() => Agent> {
  const presetFingerprint = await checkWithHost(team, await team.host.catalog(), patch)
  await checkEffort(team, { model: agents.get(team, agentId).settings.model, ...patch })
  return () => {
    livingAgent(team, agentId)
    const settings = { ...agents.get(team, agentId).settings, ...patch }
    const checked = checkLocally(team, agentId, settings, patch)
    // Saving with the preset named is the human's review of its declaration.
    return toAgent(agents.update(team, agentId, { ...checked, ...(patch.preset && { presetFingerprint }) }))
  }
}

export function addSkillFolder(team: Context, agentId: string, folder: string): void {
  const { settings } = agents.get(team, agentId)
  if (settings.skillFolders.includes(folder)) return
  agents.update(team, agentId, { settings: { ...settings, skillFolders: [...settings.skillFolders, folder] } })
}

export function isHandleTaken(team: Context, key: string, exceptAgentId = ''): boolean {
  return (
    RESERVED_HANDLES.includes(key) ||
    key === handleKey(preferencesOf(team).nickname) ||
    agents.first(team, 'handleKey = ? AND NOT deleted AND id <> ?', key, exceptAgentId) !== undefined
  )
}

export function handleTaken(handle: string): CohortError {
  return new CohortError(
    'conflict',
    `#${handle} is taken or reserved. Choose another.`,
    `#${handle} 已被占用或保留，请换一个。`,
  )
}

async function checkWithHost(team: Context, catalog: Catalog, patch: Patch): Promise<string> {
  const { preset, permission } = patch
  if (permission && !catalog.permissions.some(({ id }) => id === permission)) {
    throw notOffered('permission', '权限', permission, catalog.permissions)
  }
  for (const model of [patch.model, patch.fallbackModel]) {
    if (!model) continue
    await team.host.modelInfo(model).catch((error: unknown) => {
      const name = `${model.provider}/${model.model}`
      throw invalid(`The model ${name} can't be used: ${messageOf(error)}`, `无法使用模型 ${name}：${messageOf(error)}`)
    })
  }
  if (!preset) return ''
  const fingerprint = await team.host.presetFingerprint(preset)
  if (fingerprint === null) throw notOffered('preset', '预设', preset, catalog.presets)
  return fingerprint
}

/** An effort that a later model lacks is passed over when it runs, so only one that is being set is refused. */
async function checkEffort(team: Context, { model, reasoningEffort }: Patch): Promise<void> {
  if (!reasoningEffort) return
  const ref = model ?? team.host.defaultModel()
  const { efforts } = await team.host.modelInfo(ref)
  if (efforts.includes(reasoningEffort)) return
  throw invalid(
    `${ref.model} has no reasoning effort "${reasoningEffort}". It has: ${efforts.join(', ') || 'none'}.`,
    `${ref.model} 没有推理强度“${reasoningEffort}”。可选：${efforts.join(', ') || '无'}。`,
  )
}

function notOffered(noun: string, nounZh: string, id: string, offered: { id: string }[]): CohortError {
  const list = offered.map((entry) => entry.id).join(', ')
  return invalid(`DSH has no ${noun} "${id}". It has: ${list}.`, `DSH 中没有${nounZh}“${id}”。可选：${list}。`)
}

/** Checks the fields in `changed`, and makes the agent's own folders. They are named by id, so any name is legal. */
function checkLocally(
  team: Context,
  id: string,
  wanted: AgentSettings,
  changed: Patch,
): { handleKey: string; settings: AgentSettings } {
  const settings = { ...wanted }
  const key = handleKey(settings.handle)
  if (isHandleTaken(team, key, id)) throw handleTaken(settings.handle)
  if (changed.avatar && !(ANIMALS as readonly string[]).includes(changed.avatar)) checkAvatar(team, changed.avatar)
  for (const libraryId of changed.libraryIds ?? []) libraries.get(team, libraryId)
  for (const field of ['skillFolders', 'knowledgeFolders'] as const) {
    if (changed[field]) settings[field] = [...new Set(settings[field].map(chosenFolder))]
  }
  const home = join(team.config.dataRoot, 'agents', id)
  if (changed.workspace) settings.workspace = chosenWorkspace(team, changed.workspace)
  if (changed.storage) settings.storage = chosenFolder(changed.storage)
  if (!settings.workspace) mkdirSync((settings.workspace = join(home, 'workspace')), { recursive: true })
  settings.storage ||= home
  if (changed.storage !== undefined) {
    for (const folder of ['skills', 'storage']) mkdirSync(join(settings.storage, folder), { recursive: true })
  }
  return { handleKey: key, settings }
}

function checkAvatar(team: Context, hash: string): void {
  const path = requireUpload(team.config.dataRoot, { hash, name: 'avatar.png' })
  if (statSync(path).size > AVATAR_BYTES_MAX || readFileSync(path).toString('hex', 0, 8) !== PNG_SIGNATURE) {
    throw invalid('An avatar must be a PNG of at most 128 KiB.', '头像必须是不超过 128 KiB 的 PNG。')
  }
}
