// Under the text: who will answer, with what permission and which model.
import { ChevronDown, Shield } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Agent, Catalog } from '../../contract/agents.ts'
import type { Group } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { t } from '../language.ts'
import { Avatar } from '../ui/avatar.tsx'
import { Tabs } from '../ui/basics.tsx'
import { Menu } from '../ui/menu.tsx'
import { attempt } from '../ui/overlays.tsx'
import { choicesOf, choose, modelOf, type Setting } from './choices.ts'

const FACES_MAX = 4

export function Readers({ readers, inTurn }: { readers: Agent[]; inTurn: boolean }): ReactNode {
  if (readers.length === 0) return null
  const names = readers.map(({ name }) => name).join(inTurn ? ' → ' : t(', ', '、'))
  return (
    <span className="co-readers" title={t(`Goes to ${names}`, `发给 ${names}`)}>
      {readers.slice(0, FACES_MAX).map(({ id }) => (
        <Avatar key={id} agentId={id} size={18} />
      ))}
      <span className="co-clip">{names}</span>
    </span>
  )
}

export function TurnSwitch({ inTurn, onChange }: { inTurn: boolean; onChange(inTurn: boolean): void }): ReactNode {
  return (
    <div
      role="group"
      aria-label={t('How they answer', '回复方式')}
      title={t(
        'In turn, each starts when the one before has finished, and sees its reply and files.',
        '依次回复时，前一位完成后下一位才开始，并能看到其回复和文件。',
      )}
    >
      <Tabs
        tabs={[
          ['at-once', t('At once', '同时')],
          ['in-turn', t('In turn', '依次')],
        ]}
        current={inTurn ? 'in-turn' : 'at-once'}
        onPick={(picked) => onChange(picked === 'in-turn')}
      />
    </div>
  )
}

export function Picker({
  setting,
  catalog,
  group,
  agent,
}: {
  setting: Setting
  catalog: Catalog
  group: Group
  agent: Agent
}): ReactNode {
  const choices = choicesOf(setting, catalog, group, agent)
  const isModel = setting === 'model'
  const current = isModel ? modelOf(catalog, group, agent).name : choices.find(({ isCurrent }) => isCurrent)?.label
  const heading = isModel
    ? t(`Model of ${agent.name} in this group`, `${agent.name} 在此群的模型`)
    : t(`Permission of ${agent.name} in this group`, `${agent.name} 在此群的权限`)
  const set = (value: string): void =>
    attempt(call('group.command', { groupId: group.id, text: `#${agent.handle} /${setting} ${value}` }))
  const isAmbiguous = (name: string): boolean => choices.filter(({ label }) => label === name).length > 1
  return (
    <Menu
      label={t(`${heading}: ${current}`, `${heading}：${current}`)}
      items={[
        heading,
        ...choices.map((choice) => ({
          label: isAmbiguous(choice.label) ? choice.value : choice.label,
          checked: choice.isCurrent,
          run: () => choose(choice, () => set(choice.value)),
        })),
      ]}
    >
      <button type="button" className="co-picker" data-setting={setting}>
        {!isModel && <Shield size={15} />}
        <span className="co-clip">{current}</span>
        <ChevronDown size={14} />
      </button>
    </Menu>
  )
}

/** Said before sending, since the members themselves can only say that they saw nothing. */
export function ImageWarning({
  catalog,
  group,
  readers,
}: {
  catalog: Catalog
  group: Group
  readers: Agent[]
}): ReactNode {
  const names = readers
    .filter((agent) => modelOf(catalog, group, agent).images === false)
    .map(({ name }) => name)
    .join(t(', ', '、'))
  return (
    names && (
      <p className="co-banner" data-tone="warn" role="status">
        {t(
          `${names} won't see the image: the model takes none. Pick another model, or say in words what it shows.`,
          `${names} 看不到图片：所用模型不支持图片。请换一个模型，或用文字描述。`,
        )}
      </p>
    )
  )
}
