import { Plus, Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import { useAgents, useChange, useRead } from '../api/queries.ts'
import { counted, formatAgo, language, t } from '../language.ts'
import { go } from '../navigation.ts'
import { NeedCard } from '../needs/card.tsx'
import { addConversationItem } from '../sidebar/add-conversation.tsx'
import { Avatar } from '../ui/avatar.tsx'
import { ActivityMark, Button, Empty, Loaded, PageFrame, Problem, Section, Tag } from '../ui/basics.tsx'
import { modeName, tokenSummary } from '../words.ts'
import { SandboxGaps } from './gaps.tsx'
import { Profile } from './profile.tsx'
import { MessageSearch } from './search.tsx'

export function HomePage(): ReactNode {
  const needs = useRead('inbox.list', {}).data?.needs ?? []
  return (
    <PageFrame
      title={t('My Agents', '我的 Agent')}
      intro={t(
        'Chat with one in private, gather several in a group, or hand a captain a goal.',
        '与一位私聊，把几位聚成群，或把目标交给队长。',
      )}
      actions={
        <Button primary icon={Plus} onClick={() => go({ name: 'agent' })}>
          {t('New agent', '新建 Agent')}
        </Button>
      }
    >
      <Loaded query={useRead('host.status', {})}>
        {({ features, sandbox }) => (
          <>
            <MissingFeatures
              names={features.filter(({ present }) => !present).map(({ name, nameZh }) => t(name, nameZh))}
            />
            <SandboxGaps gaps={sandbox.gaps} />
            {needs.length > 0 && (
              <Section title={t('Needs you', '需要你处理')}>
                {needs.map((need) => (
                  <NeedCard key={need.id} need={need} inInbox />
                ))}
              </Section>
            )}
            <Agents />
            <Groups />
            <Profile />
          </>
        )}
      </Loaded>
    </PageFrame>
  )
}

function MissingFeatures({ names }: { names: string[] }): ReactNode {
  return (
    names.length > 0 && (
      <p className="co-banner" data-tone="plain">
        {t('Not available on this DSH: ', '此 DSH 不支持：')}
        {names.join('; ')}
      </p>
    )
  )
}

function Agents(): ReactNode {
  const { all } = useAgents()
  const usage = useRead('agent.usage', {}).data?.agents
  const starter = useChange('team.starter')
  return (
    <Section title={t('Agents', 'Agent')}>
      {all.length === 0 && (
        <Empty>
          <p>
            {t(
              'Start with a captain, a builder, a reviewer and a researcher, or create an agent of your own.',
              '可以从队长、开发、审查、调研四位成员开始，也可以自己创建 Agent。',
            )}
          </p>
          <Button
            large
            icon={Sparkles}
            disabled={starter.isPending}
            onClick={() => starter.mutate({ language: language() })}
          >
            {t('Create the starter team', '创建入门团队')}
          </Button>
        </Empty>
      )}
      <Problem error={starter.error} />
      <div className="co-grid">
        {all.map(({ id, name, handle, role, enabled }) => (
          <button key={id} type="button" className="co-card" onClick={() => go({ name: 'agent', agentId: id })}>
            <span className="co-line co-nowrap">
              <Avatar agentId={id} size={36} />
              <span className="co-grow">
                <b className="co-block co-clip">{name}</b>
                <span className="co-block co-muted co-clip">#{handle}</span>
              </span>
              {!enabled && <Tag>{t('Disabled', '已停用')}</Tag>}
            </span>
            <span className="co-clamp co-muted">{role}</span>
            <span className="co-foot co-muted">{tokenSummary(usage?.find(({ agentId }) => agentId === id))}</span>
          </button>
        ))}
      </div>
    </Section>
  )
}

function Groups(): ReactNode {
  const groups = useRead('group.list', {}).data?.groups.filter(({ archived }) => !archived) ?? []
  const add = addConversationItem()
  return (
    <Section
      title={t('Groups', '群')}
      actions={
        <Button icon={add.icon} onClick={add.run}>
          {add.label}
        </Button>
      }
    >
      {groups.length === 0 ? (
        <Empty>
          {t('No groups yet. Add a conversation with several agents.', '还没有群。添加对话时选择多位 Agent 即可建群。')}
        </Empty>
      ) : (
        <MessageSearch groups={groups} />
      )}
      <div className="co-grid">
        {groups.map((group) => (
          <button
            key={group.id}
            type="button"
            className="co-card"
            onClick={() => go({ name: 'group', groupId: group.id })}
          >
            <span className="co-line co-nowrap">
              <b className="co-grow co-clip">{group.title}</b>
              <ActivityMark activity={group.activity} unread={group.unread} />
              <Tag>{modeName(group.mode)}</Tag>
            </span>
            <span className="co-members">
              {group.memberIds.slice(0, 8).map((agentId) => (
                <Avatar key={agentId} agentId={agentId} size={24} group={group} />
              ))}
            </span>
            <span className="co-muted">
              {counted(group.memberIds.length, 'member', '名成员')} · {formatAgo(group.updatedAt)}
            </span>
          </button>
        ))}
      </div>
    </Section>
  )
}
