import { MessageSquarePlus, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { AGENT_DEFAULTS, type Agent, type AgentSettings, type Catalog } from '../../contract/agents.ts'
import { ANIMALS } from '../../contract/avatars.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead, useTask } from '../api/queries.ts'
import { startChat } from '../chat/actions.ts'
import { inLanguage, t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button, Empty, Loaded, PageFrame } from '../ui/basics.tsx'
import { Form, SaveRow, useKeptDraft } from '../ui/form.tsx'
import { attempt, toast } from '../ui/overlays.tsx'
import { ToolsSection } from './capabilities.tsx'
import { confirmDeleteAgent } from './delete.ts'
import { Notes } from './notes.tsx'
import { FoldersSection, IdentitySection, KnowledgeSection, ModelSection } from './sections.tsx'

export function AgentPage({ agentId }: { agentId?: string }): ReactNode {
  const catalog = useRead('catalog.get', {})
  const { all, byId } = useAgents()
  const agent = all.find(({ id }) => id === agentId)
  const problems = useRead('agent.problems', agent ? { agentId: agent.id } : null).data?.problems
  if (agentId && !agent)
    return (
      byId.size > 0 && (
        <PageFrame title="Agent">
          <Empty>
            {t('This agent was deleted. Pick another in the sidebar.', '此 Agent 已被删除，请在侧边栏另选一个。')}
          </Empty>
        </PageFrame>
      )
    )

  const actions = agent && (
    <>
      <Button icon={MessageSquarePlus} onClick={() => attempt(startChat(agent.id))}>
        {t('New chat', '新建私聊')}
      </Button>
      <Button icon={Trash2} onClick={() => confirmDeleteAgent(agent)}>
        {t('Delete', '删除')}
      </Button>
    </>
  )
  return (
    <PageFrame
      title={agent?.name ?? t('New agent', '新建 Agent')}
      intro={
        agent
          ? `#${agent.handle}`
          : t('A name and a role are enough. All else has a default.', '只需名称和职责，其余都有默认值。')
      }
      actions={actions}
    >
      {problems?.map((problem) => (
        <p key={problem.en} className="co-banner" data-tone="warn">
          {inLanguage(problem)}
        </p>
      ))}
      <Loaded query={catalog}>{(value) => <Editor agent={agent} catalog={value} count={byId.size} />}</Loaded>
      {agent && <Notes agentId={agent.id} />}
    </PageFrame>
  )
}

function Editor({ agent, catalog, count }: { agent?: Agent; catalog: Catalog; count: number }): ReactNode {
  const saved = agent ? settingsOf(agent) : blankAgent(catalog, count)
  const draft = useKeptDraft(agent?.id ?? 'new-agent', saved)
  const saving = useTask(async () => {
    const handle = draft.value.handle || undefined
    if (!agent) {
      await call('agent.create', { ...draft.value, handle })
      draft.reset()
      return go({ name: 'home' })
    }
    // Naming the preset tells Cohort that the human has reviewed it.
    await call('agent.update', { ...draft.changes, handle, preset: draft.value.preset, agentId: agent.id })
    draft.reset()
    toast(t('Saved.', '已保存。'))
  })
  return (
    <Form onSubmit={() => !saving.isPending && saving.mutate(undefined)}>
      <IdentitySection draft={draft} />
      <ModelSection draft={draft} catalog={catalog} />
      <FoldersSection draft={draft} catalog={catalog} />
      <ToolsSection draft={draft} catalog={catalog} />
      <KnowledgeSection draft={draft} />
      <SaveRow draft={draft} saving={saving} />
    </Form>
  )
}

function settingsOf({ id: _id, deleted: _deleted, ...settings }: Agent): AgentSettings {
  return settings
}

function blankAgent({ defaults: { preset, permission } }: Catalog, count: number): AgentSettings {
  return {
    ...AGENT_DEFAULTS,
    name: '',
    role: '',
    handle: '',
    avatar: ANIMALS[count % ANIMALS.length] ?? 'fox',
    preset,
    permission,
  }
}
