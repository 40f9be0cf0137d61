// What DSH has to offer: presets, permissions, models, tools and skills.
import { hash } from 'node:crypto'
import type { Catalog } from '../../contract/agents.ts'
import type { ModelRef } from '../../contract/fields.ts'
import type { Described, Host } from '../port.ts'
import type { Dsh } from './probe.ts'
import { skillsInFolders } from './skills.ts'

type CatalogPart = Pick<
  Host,
  'catalog' | 'defaultModel' | 'presetFingerprint' | 'presetTools' | 'skills' | 'modelInfo' | 'isReadOnly'
>

export function createCatalog({
  ctx,
  agentPresets,
  permissionPresets,
  agentDefaultModel,
  llm,
  tools,
}: Dsh): CatalogPart {
  /** DSH's own presets change only with DSH, and listing them reads the disk. */
  const builtins = new Set<string>()

  async function presets(): Promise<Catalog['presets']> {
    const all = (await agentPresets.list()).map(({ id, name, trust }) => ({
      id,
      name: name || id,
      builtin: trust === 'system',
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

  async function inScope<Value>(preset: string, look: (scope: unknown) => Value | Promise<Value>): Promise<Value> {
    if (!agentPresets.acquireScope) return look(await agentPresets.standingKeyFor?.(preset))
    await using lease = await agentPresets.acquireScope(preset)
    return await look(lease.key)
  }

  return {
    defaultModel,
    isReadOnly,
    async catalog() {
      const providers = llm.listProviders().map(async ({ id, name = id }) => ({
        id,
        name,
        // One provider that can't be reached must not hide the others.
        models: (await llm.listModels(id).catch(() => [])).map((model) => ({
          id: model.id,
          name: model.name ?? model.id,
        })),
      }))
      return {
        presets: await presets(),
        permissions: permissionPresets.names.map((id) => ({
          id,
          name: permissionPresets.optionOf(id).name ?? id,
          readOnly: isReadOnly(id),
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
    async presetFingerprint(preset) {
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
    async skills(preset, cwd, folders) {
      const registry = ctx.get('skills')
      if (!registry) return []
      const all = [
        ...(await inScope(preset, (scope) => registry.list({ cwd, scope }))),
        ...(await skillsInFolders(ctx, folders)),
      ]
      return [...new Map(all.map((skill) => [skill.name, described(skill)])).values()]
    },
    async modelInfo({ provider, model }) {
      const { inputModalities, context } = await llm.resolveModelInfo(provider, model)
      return { images: inputModalities?.includes('image') ?? false, contextTokens: context?.contextWindow ?? null }
    },
  }
}

function described({ name, description }: Described): Described {
  return { name, description }
}
