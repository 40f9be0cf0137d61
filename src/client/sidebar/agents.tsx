import {
  Archive,
  ArchiveRestore,
  ChevronRight,
  GitFork,
  MessageSquarePlus,
  Pencil,
  Pin,
  PinOff,
  MessageSquareLock,
  Trash2,
} from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Agent, Preferences } from '../../contract/agents.ts'
import type { Value } from '../../contract/index.ts'
import { confirmDeleteAgent } from '../agent/delete.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { archiveChat, confirmDeleteChat, openChat, show, startChat, titleOf } from '../chat/actions.ts'
import { foldSidebarIfNarrow, openSession, useCurrent } from '../host/bridge.ts'
import { t } from '../language.ts'
import { go, place } from '../navigation.ts'
import { stored } from '../stored.ts'
import { Avatar } from '../ui/avatar.tsx'
import { ActivityMark, IconButton } from '../ui/basics.tsx'
import { Menu } from '../ui/menu.tsx'
import { askForText, attempt } from '../ui/overlays.tsx'
import { matches, Row, Rows, SectionHeader } from './rows.tsx'
import { inView, viewOptions } from './view.ts'

type ListedChat = Value<'chat.list'>['chats'][number]

export function AgentsSection({ preferences }: { preferences: Preferences }): ReactNode {
  const [search, setSearch] = useState<string | null>(null)
  const chatsOf = Map.groupBy(
    inView(useRead('chat.list', { includeDeleted: true }).data?.chats ?? [], preferences, 'chatSort'),
    (chat) => chat.agentId,
  )
  const listed = [...useAgents().byId.values()].filter(({ id, deleted }) => !deleted || chatsOf.has(id))
  const shown = listed.flatMap((agent) => {
    const isNamed = matches(search, agent.name, agent.handle)
    const chats = (chatsOf.get(agent.id) ?? []).filter((chat) => isNamed || matches(search, titleOf(chat)))
    return isNamed || chats.length > 0 ? [{ agent, chats }] : []
  })
  return (
    <section>
      <SectionHeader
        title={t('Agents', 'Agent')}
        search={search}
        onSearch={setSearch}
        view={viewOptions(preferences, 'chatSort')}
        add={{ label: t('New agent', '新建 Agent'), run: () => go({ name: 'agent' }) }}
      />
      <Rows of="agents" ids={shown.map(({ agent }) => agent.id)} sortable={!search}>
        {shown.map(({ agent, chats }) => (
          <AgentRows key={agent.id} agent={agent} chats={chats} searching={Boolean(search)} />
        ))}
      </Rows>
      {shown.length === 0 && (
        <p className="co-side-empty">
          {search
            ? t('Nothing matches.', '没有匹配项。')
            : t('No agents yet. Add one with +.', '还没有 Agent，点击 + 添加。')}
        </p>
      )}
    </section>
  )
}

export function useIsCurrentAgent(agentId: string): boolean {
  const { page } = place.useValue()
  return useCurrent().agentId === agentId || (page?.name === 'agent' && page.agentId === agentId)
}

function AgentRows({ agent, chats, searching }: { agent: Agent; chats: ListedChat[]; searching: boolean }): ReactNode {
  const { id: agentId, name } = agent
  const unfolded = stored(`unfolded.${agentId}`, true)
  const open = unfolded.useValue() || searching
  const activity =
    (['waiting', 'running', 'queued'] as const).find((wanted) => chats.some((chat) => chat.activity === wanted)) ??
    'idle'
  const rename = (): void =>
    askForText({
      title: t('Rename agent', '重命名 Agent'),
      label: t('Name', '名称'),
      initial: name,
      run: (text) => call('agent.update', { agentId, name: text }),
    })
  return (
    <>
      <Row
        id={agentId}
        title={agent.deleted ? t(`${name} (deleted)`, `${name}（已删除）`) : name}
        selected={useIsCurrentAgent(agentId)}
        faded={!agent.enabled || agent.deleted}
        lead={
          <IconButton
            className="co-fold"
            icon={ChevronRight}
            label={t(`Chats of ${name}`, `${name} 的私聊`)}
            aria-expanded={open}
            disabled={chats.length === 0}
            onClick={() => unfolded.set(!open)}
          />
        }
        icon={<Avatar agentId={agentId} />}
        marks={!open && <ActivityMark activity={activity} unread={chats.some(({ unread }) => unread)} />}
        onOpen={() => {
          if (chats.length > 0) unfolded.set(!open)
          if (!agent.deleted) go({ name: 'agent', agentId })
        }}
        onFold={unfolded.set}
        actions={
          !agent.deleted && (
            <>
              <IconButton
                icon={MessageSquarePlus}
                label={t(`New chat with ${name}`, `与 ${name} 新建私聊`)}
                onClick={() =>
                  attempt(
                    startChat(agentId)
                      .then(() => unfolded.set(true))
                      .then(foldSidebarIfNarrow),
                  )
                }
              />
              <Menu
                label={t(`Actions for ${name}`, `${name} 的操作`)}
                items={[
                  { label: t('Rename', '重命名'), icon: Pencil, run: rename },
                  { label: t('Delete', '删除'), icon: Trash2, run: () => confirmDeleteAgent(agent) },
                ]}
              />
            </>
          )
        }
      />
      {open && chats.length > 0 && (
        <Rows of="chats" ids={chats.map(({ id }) => id)} sortable={!searching}>
          {chats.map((chat) => (
            <ChatRow key={chat.id} chat={chat} orphaned={agent.deleted} />
          ))}
        </Rows>
      )}
    </>
  )
}

/** `orphaned`: its agent was deleted, so it can only be read. */
function ChatRow({ chat, orphaned }: { chat: ListedChat; orphaned: boolean }): ReactNode {
  const { id: chatId, pinned, archived } = chat
  const title = titleOf(chat)
  const pin = {
    label: pinned ? t('Unpin', '取消置顶') : t('Pin', '置顶'),
    icon: pinned ? PinOff : Pin,
    run: () => attempt(call('chat.update', { chatId, pinned: !pinned })),
  }
  const archive = archived
    ? {
        label: t('Unarchive', '取消归档'),
        icon: ArchiveRestore,
        run: () => attempt(call('chat.update', { chatId, archived: false })),
      }
    : { label: t('Archive', '归档'), icon: Archive, run: () => archiveChat(chat) }
  const remove = { label: t('Delete', '删除'), icon: Trash2, run: () => confirmDeleteChat(chat) }
  const items = [
    {
      label: t('Rename', '重命名'),
      icon: Pencil,
      run: () =>
        askForText({
          title: t('Rename chat', '重命名私聊'),
          label: t('Name', '名称'),
          initial: chat.title,
          run: (text) => call('chat.update', { chatId, title: text }),
        }),
    },
    pin,
    { label: t('Fork', '分叉'), icon: GitFork, run: () => attempt(show(call('chat.fork', { chatId }))) },
    archive,
    remove,
  ]
  return (
    <Row
      id={chatId}
      title={title}
      selected={useCurrent().sessionId === chat.sessionId}
      faded={archived}
      icon={
        <span className="co-indent">
          {pinned && <Pin size={12} aria-label={t('Pinned', '已置顶')} />}
          {chat.groupId && <MessageSquareLock size={12} />}
        </span>
      }
      marks={<ActivityMark activity={chat.activity} unread={chat.unread} />}
      actions={
        <>
          {!orphaned &&
            [pin, archive].map(({ label, icon, run }, index) => (
              <IconButton
                key={index}
                className="co-shortcut"
                icon={icon}
                label={t(`${label} ${title}`, `${label}：${title}`)}
                onClick={run}
              />
            ))}
          <Menu label={t(`Actions for ${title}`, `${title} 的操作`)} items={orphaned ? [remove] : items} />
        </>
      }
      onOpen={() => attempt(orphaned ? openSession(chat.sessionId) : openChat(chatId))}
    />
  )
}
