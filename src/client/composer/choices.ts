// What `/model` and `/permission` can be set to, for one member in one group.
import type { Agent, Catalog } from '../../contract/agents.ts'
import type { Group } from '../../contract/groups.ts'
import { t } from '../language.ts'
import { confirmFirst } from '../ui/overlays.tsx'
import { outsideRules, permissionName } from '../words.ts'

export type Setting = 'model' | 'permission'

export interface Choice {
  /** As the command takes it. */
  value: string
  label: string
  detail: string
  isCurrent: boolean
  fullAccess?: boolean
}

export function isSetting(name: string | undefined): name is Setting {
  return name === 'model' || name === 'permission'
}

export function modelOf(
  catalog: Catalog,
  group: Group,
  agent: Agent,
): { value: string; name: string; images?: boolean } {
  const { provider, model } = group.overrides[agent.id]?.model ?? agent.model ?? catalog.defaults.model
  const listed = catalog.providers.find(({ id }) => id === provider)?.models.find(({ id }) => id === model)
  return { value: `${provider}/${model}`, name: model, ...listed }
}

export function choicesOf(setting: Setting, catalog: Catalog, group: Group, agent?: Agent): Choice[] {
  const overrides = agent && group.overrides[agent.id]
  const current =
    agent && (setting === 'model' ? modelOf(catalog, group, agent).value : (overrides?.permission ?? agent.permission))
  const offered =
    setting === 'model'
      ? catalog.providers.flatMap((provider) =>
          provider.models.map(({ id, name, images }) => ({
            value: `${provider.id}/${id}`,
            label: name,
            detail: images ? t(`${provider.name} · takes images`, `${provider.name} · 支持图片`) : provider.name,
          })),
        )
      : catalog.permissions.map(({ id, name, fullAccess }) => ({
          value: id,
          label: permissionName(id, name),
          detail: '',
          fullAccess,
        }))
  const reset = { value: 'default', label: t("As in the agent's settings", '与 Agent 的设置一致'), detail: '' }
  return [...offered, ...(overrides?.[setting] ? [reset] : [])].map((choice) => ({
    ...choice,
    isCurrent: choice.value === current,
  }))
}

/** Full access is one slip of the hand away in a list, so it is asked about first. */
export function choose({ fullAccess }: Choice, apply: () => void): void {
  if (!fullAccess) return apply()
  confirmFirst({
    title: t('Give full access?', '授予完全访问权限？'),
    text: outsideRules('Full access', '完全访问'),
    action: t('Give full access', '授予完全访问'),
    run: async () => apply(),
  })
}
