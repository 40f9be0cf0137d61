import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { CirclePause, CirclePlay, CircleStop, Download, Hash, MessageSquareLock, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { isOpen, type Group, type GroupStatus } from '../../contract/groups.ts'
import { call, routeUrl } from '../api/call.ts'
import { openControlChat } from '../chat/actions.ts'
import { FolderAndBranch } from '../home/folder.tsx'
import { t } from '../language.ts'
import { go, type Panel } from '../navigation.ts'
import { IconButton, Tabs, Tag } from '../ui/basics.tsx'
import { saveAs } from '../ui/form.tsx'
import { Menu } from '../ui/menu.tsx'
import { attempt, toast } from '../ui/overlays.tsx'
import { modeName } from '../words.ts'
import { stopGroup } from './actions.ts'
import { Face } from './face.tsx'

export function Header({ group, status, panel }: { group: Group; status?: GroupStatus; panel?: Panel }): ReactNode {
  const { id: groupId, title, mode, paused, memberIds } = group
  const active = status && (status.dispatches.some(({ state }) => isOpen(state)) || status.works.length > 0)
  const tabs: [Panel | 'chat', string][] = [
    ['chat', t('Chat', '聊天')],
    ['progress', t('Progress', '进度')],
    ['usage', t('Usage', '用量')],
    ['settings', t('Settings', '设置')],
  ]
  const copy = (): void =>
    attempt(
      writeClipboard(groupId).then(() => toast(t(`Copied the group's id: ${groupId}`, `已复制群 ID：${groupId}`))),
    )
  return (
    <header className="co-group-header">
      <div className="co-grow">
        <div className="co-line co-nowrap">
          <h1 className="co-clip">{title}</h1>
          <Tag>{modeName(mode)}</Tag>
          {paused && <Tag tone="warn">{t('Paused', '已暂停')}</Tag>}
        </div>
        <div className="co-line co-nowrap co-tight">
          <FolderAndBranch group={group} />
          <IconButton className="co-copy-id" icon={Hash} label={t("Copy the group's id", '复制群 ID')} onClick={copy} />
        </div>
      </div>
      <div className="co-members">
        {memberIds.map((agentId) => (
          <Face key={agentId} group={group} agentId={agentId} size={26} />
        ))}
      </div>
      <Tabs
        tabs={tabs}
        current={panel ?? 'chat'}
        onPick={(picked) => go({ name: 'group', groupId, panel: picked === 'chat' ? undefined : picked })}
      />
      <div className="co-controls">
        <IconButton
          icon={paused ? CirclePlay : CirclePause}
          label={paused ? t('Resume', '恢复') : t('Pause', '暂停')}
          onClick={() => attempt(call(paused ? 'group.resume' : 'group.pause', { groupId }))}
        />
        <IconButton
          icon={CircleStop}
          label={t('Stop', '停止')}
          disabled={!active}
          onClick={() => status && stopGroup(groupId, status)}
        />
        <IconButton
          icon={Search}
          label={t('Search messages', '搜索消息')}
          aria-pressed={panel === 'search'}
          onClick={() => go({ name: 'group', groupId, panel: panel === 'search' ? undefined : 'search' })}
        />
        <Menu
          label={t('More', '更多')}
          items={[
            {
              label: t('Control chat', '控制私聊'),
              icon: MessageSquareLock,
              run: () => attempt(openControlChat(group)),
            },
            {
              label: t('Export as Markdown', '导出为 Markdown'),
              icon: Download,
              run: () => saveAs(routeUrl('export', { groupId, format: 'markdown' })),
            },
            {
              label: t('Export as JSON', '导出为 JSON'),
              icon: Download,
              run: () => saveAs(routeUrl('export', { groupId, format: 'json' })),
            },
          ]}
        />
      </div>
    </header>
  )
}
