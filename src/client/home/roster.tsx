import type { ReactNode } from 'react'
import type { Value } from '../../contract/index.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { formatAgo, t } from '../language.ts'
import { go } from '../navigation.ts'
import { addConversationItem } from '../sidebar/add-conversation.tsx'
import { Avatar } from '../ui/avatar.tsx'
import { ActivityMark, Button, Empty, Section, Tag } from '../ui/basics.tsx'
import { modeName, tokenSummary } from '../words.ts'
import { FolderAndBranch } from './folder.tsx'

const FACES_SHOWN = 6

export function Agents({ actions }: { actions: ReactNode }): ReactNode {
  const { all } = useAgents()
  const usage = useRead('agent.usage', {}).data?.agents
  return (
    <Section title={t('Agents', 'Agent')} actions={actions}>
      <div className="co-grid">
        {all.map(({ id, name, handle, role, enabled }) => (
          <button key={id} type="button" className="co-card" onClick={() => go({ name: 'agent', agentId: id })}>
            <span className="co-line co-nowrap">
              <Avatar agentId={id} size={36} />
              <span className="co-grow">
                <b className="co-block co-clip">{name}</b>
                <span className="co-block co-muted co-clip">
                  #{handle} · {tokenSummary(usage?.find(({ agentId }) => agentId === id))}
                </span>
              </span>
              {!enabled && <Tag>{t('Disabled', '已停用')}</Tag>}
            </span>
            <span className="co-clamp co-muted">{role}</span>
          </button>
        ))}
      </div>
    </Section>
  )
}

export function Groups({ groups }: Value<'group.list'>): ReactNode {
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
      {groups.length === 0 && (
        <Empty>
          {t('No groups yet. Add a conversation with several agents.', '还没有群。添加对话时选择多位 Agent 即可建群。')}
        </Empty>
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
            <FolderAndBranch group={group} />
            <span className="co-line co-foot">
              <span className="co-members co-grow">
                {group.memberIds.slice(0, FACES_SHOWN).map((agentId) => (
                  <Avatar key={agentId} agentId={agentId} size={24} group={group} />
                ))}
              </span>
              <span className="co-muted">{formatAgo(group.updatedAt)}</span>
            </span>
          </button>
        ))}
      </div>
    </Section>
  )
}
