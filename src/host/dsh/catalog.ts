// What DSH has to offer: presets, permissions, models, tools and skills.
import { hash } from 'node:crypto'
import type { Catalog } from '../../contract/agents.ts'
import type { ModelRef } from '../../contract/fields.ts'
import type { Described, Host } from '../port.ts'
import type { Dsh } from './probe.ts'
import { skillsInFolders } from './skills.ts'

type CatalogPart = Pick<
  Host,
  | 'catalog'
  | 'defaultModel'
  | 'lacksKey'
  | 'presetFingerprint'
  | 'presetTools'
  | 'runsCode'
  | 'skills'
  | 'modelInfo'
  | 'isReadOnly'
>

/** 0.2 marks no preset as its own. Like its page, this knows them by id and by their having no name. */
const BUILT_IN = new Set(['standard', 'ptc', 'minimal', 'cordis'])

/** 0.1's `code` is 0.2's `ptc`, and an agent keeps working when DSH is upgraded under it. */
function codePreset({ agentPresets }: Dsh): { id: string; alias: string } {
  return agentPresets.acquireScope ? { id: 'ptc', alias: 'code' } : { id: 'code', alias: 'ptc' }
}

/** The id under which this DSH has a preset. */
export function mountedId(dsh: Dsh, preset: string): string {
  const { id, alias } = codePreset(dsh)
  return preset === alias ? id : preset
}

export function createCatalog(dsh: Dsh): CatalogPart {
  const { ctx, agentPresets, permissionPresets, agentDefaultModel, llm, tools } = dsh
  /** DSH's own presets change only with DSH, and listing them reads the disk. */
  const builtins = new Set<string>()

  async function presets(): Promise<Catalog['presets']> {
    const all = (await agentPresets.list()).map(({ id, name, trust }) => ({
      id,
      name: name || id,
      builtin: trust ? trust === 'system' : name === undefined && BUILT_IN.has(id),
      ...(id === codePreset(dsh).id && codePreset(dsh)),
    }))
    for (const { id, builtin } of all) if (builtin) builtins.add(id)
    return all
  }

  function defaultModel(): ModelRef {
    const { provider, model } = agentDefaultModel.currentSelection()
    return { provider, model }
  }

  function isReadOnly(permission: string): boolean {
    return permissionPresets.names.includes(permission) && permissionPresets.resolve(permission).sandbox === 'read-only'
  }

  async function inScope<Value>(stored: string, look: (scope: unknown) => Value | Promise<Value>): Promise<Value> {
    const preset = mountedId(dsh, stored)
    if (!agentPresets.acquireScope) return look(await agentPresets.standingKeyFor?.(preset))
    await using lease = await agentPresets.acquireScope(preset)
    return await look(lease.key)
  }

  async function modelInfo({ provider, model }: ModelRef): ReturnType<Host['modelInfo']> {
    const { inputModalities, context, reasoning } = await llm.resolveModelInfo(provider, model)
    return {
      images: inputModalities?.includes('image') ?? false,
      contextTokens: context?.contextWindow ?? null,
      efforts: reasoning?.efforts.map(({ id }) => id) ?? [],
    }
  }

  async function modelsOf(provider: string): Promise<Catalog['providers'][number]['models']> {
    return Promise.all(
      (await llm.listModels(provider)).map(async ({ id, name = id }) => {
        const { efforts, images } = await modelInfo({ provider, model: id })
        return { id, name, efforts, images }
      }),
    )
  }

  return {
    defaultModel,
    modelInfo,
    isReadOnly,
    async lacksKey(provider) {
      const { settingsNs, settingsPath = [] } =
        llm.listConfigurableProviders?.().find((each) => each.provider === provider) ?? {}
      const sections = ctx.get('settings')?.describe({ redactSecrets: true })
      const name = [...settingsPath, 'apiKeyEnv'].reduce(
        (value, key) => (value as Record<string, unknown> | undefined)?.[key],
        sections?.find(({ ns }) => ns === settingsNs)?.value,
      )
      if (typeof name !== 'string' || name === '') return false
      return (await ctx.get('credentials')?.describe(name))?.configured === false
    },
    async catalog() {
      const providers = llm.listProviders().map(async ({ id, name = id }) => ({
        id,
        name,
        // One provider that can't be reached must not hide the others.
        models: await modelsOf(id).catch(() => []),
      }))
      return {
        presets: await presets(),
        permissions: permissionPresets.names.map((id) => ({
          id,
          name: permissionPresets.optionOf(id).name ?? id,
          readOnly: isReadOnly(id),
          fullAccess: permissionPresets.resolve(id).sandbox === 'danger-full-access',
        })),
        providers: await Promise.all(providers),
        defaults: {
          preset: agentPresets.defaultId,
          permission: permissionPresets.defaultPreset,
          model: defaultModel(),
        },
        folders:
          ctx
            .get('workspaceRegistry')
            ?.list()
            .map(({ path }) => path) ?? [],
      }
    },
    async presetFingerprint(stored) {
      const preset = mountedId(dsh, stored)
      if (!builtins.has(preset) && !(await presets()).some(({ id }) => id === preset)) return null
      const declaration = builtins.has(preset)
        ? undefined
        : ((await agentPresets.read?.(preset)) ?? (await agentPresets.readDocument?.(preset))?.content)
      return declaration === undefined ? 'present' : hash('sha256', declaration)
    },
    presetTools: (preset) =>
      inScope(preset, (scope) =>
        tools
          .schemas(scope)
          .filter(({ name }) => name !== 'run_code')
          .map(described),
      ),
    runsCode: (preset) => inScope(preset, (scope) => tools.get('run_code', scope) !== undefined),
    async skills(preset, cwd, folders) {
      const registry = ctx.get('skills')
      if (!registry) return []
      const all = [
        ...(await inScope(preset, (scope) => registry.list({ cwd, scope }))),
        ...(await skillsInFolders(ctx, folders)),
      ]
      return [...new Map(all.map((skill) => [skill.name, described(skill)])).values()]
    },
  }
}

function described({ name, description }: Described): Described {
  return { name, description }
}
