import { Bell, BookOpen, Brain, CalendarClock, House, LayoutList, MessagesSquare } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Agent } from '../../contract/agents.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { foldSidebarIfNarrow } from '../host/bridge.ts'
import { t } from '../language.ts'
import { go, place } from '../navigation.ts'
import { Avatar } from '../ui/avatar.tsx'
import { IconButton, Loaded } from '../ui/basics.tsx'
import { AgentsSection, useIsCurrentAgent } from './agents.tsx'
import { GroupsSection } from './groups.tsx'

export function Sidebar({ wide, expandSidebar }: { wide: boolean; expandSidebar(): void }): ReactNode {
  const preferences = useRead('preferences.get', {})
  const { all } = useAgents()
  const { page } = place.useValue()
  const links = [
    ['home', House, t('Home', '主页')],
    ['desk', LayoutList, t('Desk', '工作台')],
    ['memory', Brain, t('Memory', '记忆')],
    ['libraries', BookOpen, t('Libraries', '知识库')],
    ['routines', CalendarClock, t('Routines', '例行任务')],
    ['notifiers', Bell, t('Notifiers', '通知渠道')],
  ] as const
  return (
    <nav className="co-sidebar" data-wide={wide} aria-label={t('My Agents', '我的 Agent')}>
      <div>
        {links.map(([name, Icon, label]) => {
          const open = (): void => {
            go({ name })
            if (wide) foldSidebarIfNarrow()
          }
          return wide ? (
            <div key={name} className="co-row" data-selected={page?.name === name}>
              <button type="button" className="co-row-main" aria-current={page?.name === name} onClick={open}>
                <Icon size={16} />
                {label}
              </button>
            </div>
          ) : (
            <IconButton key={name} icon={Icon} label={label} aria-current={page?.name === name} onClick={open} />
          )
        })}
      </div>
      {wide ? (
        <Loaded query={preferences}>
          {(value) => (
            <>
              <AgentsSection preferences={value} />
              <GroupsSection preferences={value} />
            </>
          )}
        </Loaded>
      ) : (
        <div>
          <IconButton icon={MessagesSquare} label={t('Chats and groups', '私聊和群')} onClick={expandSidebar} />
          {all.map((agent) => (
            <RailAgent key={agent.id} agent={agent} />
          ))}
        </div>
      )}
    </nav>
  )
}

function RailAgent({ agent: { id: agentId, name } }: { agent: Agent }): ReactNode {
  return (
    <button
      type="button"
      className="co-icon-button"
      aria-label={name}
      title={name}
      aria-current={useIsCurrentAgent(agentId)}
      onClick={() => go({ name: 'agent', agentId })}
    >
      <Avatar agentId={agentId} size={24} />
    </button>
  )
}
