import { useState, type ReactNode } from 'react'
import type { Group, GroupSettings } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { useAgents, useChange } from '../api/queries.ts'
import { t } from '../language.ts'
import { go, place } from '../navigation.ts'
import { Who } from '../ui/avatar.tsx'
import { Button, FormSection, Problem } from '../ui/basics.tsx'
import {
  Check,
  Checks,
  Field,
  FieldGroup,
  Form,
  NumberInput,
  SaveRow,
  TextArea,
  TextInput,
  useKeptDraft,
} from '../ui/form.tsx'
import { toast, useAskBeforeLeaving } from '../ui/overlays.tsx'
import { BasicFields, withMembers } from './fields.tsx'
import { ProjectFields } from './project.tsx'
import { QueueSettings } from './queue-settings.tsx'

export function SettingsPanel({ group }: { group: Group }): ReactNode {
  const { id: groupId } = group
  const draft = useKeptDraft<GroupSettings>(groupId, group)
  const { value, changes, set, bind } = draft
  useAskBeforeLeaving(draft)
  const [typedNames, setTypedNames] = useState<string>()
  const { all, nameOf } = useAgents()
  const saving = useChange('group.update', () => {
    draft.reset()
    place.set({ listed: true, page: { name: 'group', groupId } })
  })
  const isCommand = value.mode === 'command'
  return (
    <>
      <Form
        onSubmit={() =>
          saving.mutate({ groupId, ...changes, ...(changes.worktrees === false && { parallelWorks: 1 }) })
        }
      >
        <FormSection title={t('Group', '群')}>
          <Field label={t('Name', '名称')}>
            <TextInput placeholder={value.memberIds.map(nameOf).join(', ')} {...bind('name')} />
          </Field>
          <Field label={t('Purpose', '用途')} hint={t('Every member reads this.', '每位成员都会读到。')}>
            <TextArea rows={2} {...bind('purpose')} />
          </Field>
          <FieldGroup label={t('Members', '成员')}>
            <Checks
              choices={all.map(({ id }) => ({ id, label: <Who agentId={id} /> }))}
              value={value.memberIds}
              onChange={(memberIds) => set(withMembers(value, memberIds))}
            />
          </FieldGroup>
          <BasicFields draft={draft} />
          <Field
            label={t('Credentials for commands', '传给命令的凭据')}
            hint={t(
              'Commands get no variable that holds a credential, except those named here. Members can read their values.',
              '除了在此列出的变量，命令不会得到任何含有凭据的环境变量。成员可以读到这些变量的值。',
            )}
          >
            <TextInput
              placeholder={t('Such as DATABASE_URL, NPM_TOKEN', '例如 DATABASE_URL, NPM_TOKEN')}
              spellCheck={false}
              value={(changes.passEnv && typedNames) ?? value.passEnv.join(', ')}
              onChange={(typed) => {
                setTypedNames(typed)
                set({ passEnv: typed.match(/[^\s,，、;；]+/g) ?? [] })
              }}
            />
          </Field>
          {isCommand && (
            <Check {...bind('planApproval')}>
              {t('I approve the plan before any member runs', '成员运行前需我批准计划')}
            </Check>
          )}
        </FormSection>
        {isCommand && (
          <FormSection title={t('Project', '项目')}>
            <ProjectFields draft={draft} groupId={groupId} />
          </FormSection>
        )}
        {isCommand && <QueueSettings draft={draft} />}
        <FormSection title={t('Limits', '限制')}>
          <div className="co-pair">
            <Field label={t('Hand-off depth', '交接深度')}>
              <NumberInput required min={1} max={32} {...bind('handoffDepth')} />
            </Field>
            <Field label={t('Members running at once', '同时运行的成员数')}>
              <NumberInput
                min={1}
                max={16}
                placeholder={t("The host's limit", '跟随全局上限')}
                value={value.concurrency ?? Number.NaN}
                onChange={(count) => set({ concurrency: count || null })}
              />
            </Field>
          </div>
        </FormSection>
        <SaveRow draft={draft} saving={saving} />
      </Form>
      {!group.archived && <Archive groupId={groupId} />}
    </>
  )
}

function Archive({ groupId }: { groupId: string }): ReactNode {
  const [sure, setSure] = useState(false)
  const archiving = useChange('group.archive', () => {
    toast(t('The group is archived.', '群已归档。'), () => call('group.archive', { groupId, archived: false }))
    go({ name: 'home' })
  })
  return (
    <FormSection title={t('Archive', '归档')}>
      <Check value={sure} onChange={setSure}>
        {t(
          'Stop this group and take it out of the list. Everything is kept.',
          '停止此群并从列表中移除，所有内容都会保留。',
        )}
      </Check>
      <Problem error={archiving.error} />
      <div>
        <Button disabled={!sure} onClick={() => archiving.mutate({ groupId, archived: true })}>
          {t('Archive the group', '归档此群')}
        </Button>
      </div>
    </FormSection>
  )
}
