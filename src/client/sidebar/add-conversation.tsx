import { MessagesSquare } from 'lucide-react'
import { type ReactNode } from 'react'
import { call } from '../api/call.ts'
import { useAgents } from '../api/queries.ts'
import { startChat } from '../chat/actions.ts'
import { BasicFields, withMembers, type Basics } from '../group/fields.tsx'
import { NO_PROJECT, ProjectFields, type Project } from '../group/project.tsx'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { Who } from '../ui/avatar.tsx'
import { Checks, Field, FieldGroup, TextInput, useDraft } from '../ui/form.tsx'
import type { MenuItem } from '../ui/menu.tsx'
import { Dialog, showDialog } from '../ui/overlays.tsx'

export function addConversationItem(): MenuItem {
  return { label: t('Add conversation', '添加对话'), icon: MessagesSquare, run: () => showDialog(<AddConversation />) }
}

function AddConversation(): ReactNode {
  const agents = useAgents().all.filter(({ enabled }) => enabled)
  const draft = useDraft<Basics & Project & { name: string }>({
    ...NO_PROJECT,
    name: '',
    memberIds: [],
    leadId: '',
    mode: 'open',
    workspace: '',
    replyAllowance: 24,
    handoffs: false,
  })
  const { memberIds } = draft.value
  const isGroup = memberIds.length > 1
  const hasProject = draft.value.mode === 'command' && draft.value.workspace !== ''
  const settings = { ...draft.value, ...(!hasProject && NO_PROJECT) }
  const run = async (): Promise<void> =>
    isGroup ? go({ name: 'group', groupId: (await call('group.create', settings)).id }) : startChat(memberIds[0] ?? '')
  const hint =
    agents.length === 0
      ? t('Create an agent first.', '请先创建一个 Agent。')
      : t('One agent makes a chat. Several make a group.', '选一个是私聊，选多个是群。')
  return (
    <Dialog
      title={t('Add conversation', '添加对话')}
      action={isGroup ? t('Create group', '创建群') : t('Start chat', '开始私聊')}
      ready={memberIds.length > 0}
      run={run}
    >
      <FieldGroup label={t('Agents', 'Agent')} hint={hint}>
        <Checks
          choices={agents.map(({ id }) => ({ id, label: <Who agentId={id} /> }))}
          value={memberIds}
          onChange={(ids) => draft.set(withMembers(draft.value, ids))}
        />
      </FieldGroup>
      {isGroup && (
        <>
          <Field label={t('Group name (optional)', '群名称（可选）')}>
            <TextInput {...draft.bind('name')} />
          </Field>
          <BasicFields draft={draft} />
          {hasProject && <ProjectFields draft={draft} />}
        </>
      )}
    </Dialog>
  )
}
