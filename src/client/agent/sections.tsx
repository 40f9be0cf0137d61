import type { ReactNode } from 'react'
import type { AgentSettings, Catalog } from '../../contract/agents.ts'
import type { ModelRef } from '../../contract/fields.ts'
import { handleKey, suggestHandle } from '../../contract/handles.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { FormSection } from '../ui/basics.tsx'
import {
  Check,
  Checks,
  Field,
  FieldGroup,
  FolderInput,
  FolderList,
  Select,
  TextArea,
  TextInput,
  type Draft,
} from '../ui/form.tsx'
import { outsideRules, permissionName } from '../words.ts'
import { AvatarPicker } from './avatar-picker.tsx'
import { useCapabilities } from './use-capabilities.ts'

export interface SectionProps {
  draft: Draft<AgentSettings>
  catalog: Catalog
}

export function IdentitySection({ draft }: Pick<SectionProps, 'draft'>): ReactNode {
  const taken = useAgents().all.map(({ handle }) => handleKey(handle))
  const suggestion = draft.value.name.trim() && suggestHandle(draft.value.name, (key) => taken.includes(key))
  return (
    <FormSection title={t('Identity and role', '身份与职责')}>
      <div className="co-pair">
        <Field label={t('Name', '名称')}>
          <TextInput required {...draft.bind('name')} />
        </Field>
        <Field
          label={t('Handle', '点名标识')}
          hint={t('What you type after # in a group.', '在群里用 # 加上它来点名。')}
        >
          <TextInput placeholder={suggestion} {...draft.bind('handle')} />
        </Field>
      </div>
      <Field
        label={t('Role', '职责')}
        hint={t(
          'What it is for and how it works. The model reads this as written.',
          '它负责什么、怎样工作。模型会原样读到这段话。',
        )}
      >
        <TextArea required rows={5} {...draft.bind('role')} />
      </Field>
      <FieldGroup label={t('Avatar', '头像')}>
        <AvatarPicker {...draft.bind('avatar')} />
      </FieldGroup>
      <Check {...draft.bind('enabled')}>{t('Enabled', '启用')}</Check>
    </FormSection>
  )
}

export function ModelSection({ draft, catalog }: SectionProps): ReactNode {
  const presets: Record<string, string> = {
    standard: t('Standard', '标准'),
    code: t('Code', '代码'),
    ptc: t('Code', '代码'),
    minimal: t('Minimal', '极简'),
    cordis: t('Plugin creator', '插件创造'),
  }
  const fullAccess = catalog.permissions.find(({ id }) => id === draft.value.permission)?.fullAccess
  const runsCode = useCapabilities(draft).data?.runsCode
  return (
    <FormSection title={t('Model and permission', '模型与权限')}>
      <div className="co-pair">
        <Field label={t('Model', '模型')}>
          <ModelSelect
            catalog={catalog}
            none={t(`DSH's default (${catalog.defaults.model.model})`, `DSH 默认（${catalog.defaults.model.model}）`)}
            {...draft.bind('model')}
          />
        </Field>
        <Field label={t('Reasoning effort', '推理强度')}>
          <EffortSelect catalog={catalog} model={draft.value.model} {...draft.bind('reasoningEffort')} />
        </Field>
        <Field
          label={t('Fallback model', '备用模型')}
          hint={t(
            'Takes over when the provider stays unavailable or is out of credit.',
            '服务商持续不可用或余额不足时接替。',
          )}
        >
          <ModelSelect catalog={catalog} none={t('None', '无')} {...draft.bind('fallbackModel')} />
        </Field>
      </div>
      <div className="co-pair">
        <Field
          label={t('Base preset', '基础预设')}
          hint={runsCode ? outsideRules("This preset's run_code", '此预设的 run_code ') : undefined}
        >
          <Select
            options={catalog.presets.map(({ id, alias, name, builtin }) => [
              alias === draft.value.preset ? alias : id,
              (builtin && presets[id]) || name,
            ])}
            {...draft.bind('preset')}
          />
        </Field>
        <Field label={t('Permission', '权限')} hint={fullAccess ? outsideRules('Full access', '完全访问') : undefined}>
          <Select
            options={catalog.permissions.map(({ id, name }) => [id, permissionName(id, name)])}
            {...draft.bind('permission')}
          />
        </Field>
      </div>
    </FormSection>
  )
}

function ModelSelect({
  catalog,
  none,
  value,
  onChange,
  ...rest
}: {
  catalog: Catalog
  none: string
  value: ModelRef | null
  onChange(value: ModelRef | null): void
}): ReactNode {
  const all = catalog.providers.flatMap((provider) =>
    provider.models.map(({ id, name }) => ({
      ref: { provider: provider.id, model: id },
      label: `${provider.name} · ${name}`,
    })),
  )
  const keyOf = (ref: ModelRef | null): string => (ref ? `${ref.provider}/${ref.model}` : '')
  const options = all.map(({ ref, label }): [string, string] => [keyOf(ref), label])
  return (
    <Select
      {...rest}
      options={[['', none], ...options]}
      value={keyOf(value)}
      onChange={(key) => onChange(all.find(({ ref }) => keyOf(ref) === key)?.ref ?? null)}
    />
  )
}

function EffortSelect({
  catalog,
  model,
  value,
  onChange,
  ...rest
}: {
  catalog: Catalog
  model: ModelRef | null
  value: string | null
  onChange(value: string | null): void
}): ReactNode {
  const names: Record<string, string> = {
    off: t('Off', '关闭'),
    minimal: t('Minimal', '最低'),
    low: t('Low', '低'),
    medium: t('Medium', '中'),
    high: t('High', '高'),
    xhigh: t('Extra high', '极高'),
    max: t('Max', '最高'),
  }
  const efforts = effortsOf(catalog, model ?? catalog.defaults.model)
  return (
    <Select
      {...rest}
      options={[['', t("DSH's setting", '跟随 DSH')], ...efforts.map((id): [string, string] => [id, names[id] ?? id])]}
      value={value ?? ''}
      onChange={(effort) => onChange(effort || null)}
    />
  )
}

function effortsOf({ providers }: Catalog, { provider, model }: ModelRef): string[] {
  return providers.find(({ id }) => id === provider)?.models.find(({ id }) => id === model)?.efforts ?? []
}

export function FoldersSection({ draft, catalog }: SectionProps): ReactNode {
  const placeholder = t('A folder of its own', '自动分配')
  return (
    <FormSection title={t('Workspace and storage', '工作区与存储')}>
      <Field
        label={t('Workspace', '工作区')}
        hint={t(
          'Where it reads and writes, unless a group has a workspace.',
          '它读写文件的位置；群设置了工作区时以群为准。',
        )}
      >
        <FolderInput known={catalog.folders} placeholder={placeholder} {...draft.bind('workspace')} />
      </Field>
      <Field
        label={t('Storage folder', '存储文件夹')}
        hint={t('Holds its skills/ and its notes in storage/.', '存放它的技能（skills/）和笔记（storage/）。')}
      >
        <FolderInput placeholder={placeholder} {...draft.bind('storage')} />
      </Field>
    </FormSection>
  )
}

export function KnowledgeSection({ draft }: Pick<SectionProps, 'draft'>): ReactNode {
  const libraries = useRead('library.list', {}).data?.libraries ?? []
  const memories: [AgentSettings['memory'], string][] = [
    ['private', t('Private', '私有')],
    ['workspace', t('Shared in its workspace', '工作区内共享')],
    ['off', t('Off', '关闭')],
  ]
  return (
    <FormSection title={t('Knowledge and memory', '知识与记忆')}>
      <FieldGroup
        label={t('Knowledge folders', '知识文件夹')}
        hint={t(
          'It can search and read these, and change nothing in them.',
          '它可以搜索和阅读这些文件夹，但不能修改。',
        )}
      >
        <FolderList {...draft.bind('knowledgeFolders')} />
      </FieldGroup>
      <FieldGroup
        label={t('Libraries', '知识库')}
        hint={
          libraries.length === 0
            ? t('None yet. Build one under Libraries.', '还没有知识库，可在“知识库”页面创建。')
            : undefined
        }
      >
        <Checks choices={libraries.map(({ id, name }) => ({ id, label: name }))} {...draft.bind('libraryIds')} />
      </FieldGroup>
      <Field
        label={t('Memory', '记忆')}
        hint={t(
          'It only proposes. Nothing is remembered until you confirm it. Its memories follow this choice, so sharing shares those it has.',
          '它只能提议，经你确认后才会记住。已有记忆会跟随此设置，改为共享后也会一并共享。',
        )}
      >
        <Select options={memories} {...draft.bind('memory')} />
      </Field>
    </FormSection>
  )
}
