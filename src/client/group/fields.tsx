// The fields that a new group's form and a group's settings share.
import type { ReactNode } from 'react'
import type { GroupSettings } from '../../contract/groups.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { Check, Field, FolderInput, NumberInput, Select, type Draft } from '../ui/form.tsx'
import { modeName } from '../words.ts'

export type Basics = Pick<GroupSettings, 'memberIds' | 'leadId' | 'mode' | 'workspace' | 'replyAllowance' | 'handoffs'>

/** The lead stays for as long as it is a member. */
export function withMembers({ leadId }: Basics, memberIds: string[]): Pick<Basics, 'memberIds' | 'leadId'> {
  return { memberIds, leadId: memberIds.includes(leadId) ? leadId : (memberIds[0] ?? '') }
}

export function BasicFields({ draft: { value, bind } }: { draft: Pick<Draft<Basics>, 'value' | 'bind'> }): ReactNode {
  const { all, nameOf } = useAgents()
  const folders = useRead('catalog.get', {}).data?.folders ?? []
  const isCommand = value.mode === 'command'
  return (
    <>
      <div className="co-pair">
        <Field
          label={t('Mode', '模式')}
          hint={
            isCommand
              ? t('Every message goes to the captain, who runs the work.', '所有消息都交给队长，由它安排事项。')
              : t('Whoever you name answers.', '点到谁，谁回复。')
          }
        >
          <Select
            options={[
              ['open', modeName('open')],
              ['command', modeName('command')],
            ]}
            {...bind('mode')}
          />
        </Field>
        <Field label={isCommand ? t('Captain', '队长') : t('Lead', '默认回复者')}>
          <Select options={value.memberIds.map((id) => [id, nameOf(id)])} {...bind('leadId')} />
        </Field>
      </div>
      <Field label={t('Workspace', '工作区')}>
        <FolderInput
          known={[...new Set([...folders, ...all.map(({ workspace }) => workspace)])]}
          placeholder={t('Each member works in its own', '各成员使用自己的工作区')}
          {...bind('workspace')}
        />
      </Field>
      <Field label={t('Automatic replies per discussion', '每次讨论的自动回复额度')}>
        <NumberInput required min={1} max={10_000} {...bind('replyAllowance')} />
      </Field>
      {!isCommand && <Check {...bind('handoffs')}>{t('Members may hand off to each other', '允许成员互相交接')}</Check>}
    </>
  )
}
