import { ArchiveRestore, Pencil, Settings } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Preferences } from '../../contract/agents.ts'
import { call } from '../api/call.ts'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { go, place } from '../navigation.ts'
import { Avatar } from '../ui/avatar.tsx'
import { ActivityMark } from '../ui/basics.tsx'
import { Menu } from '../ui/menu.tsx'
import { askForText, attempt } from '../ui/overlays.tsx'
import { addConversationItem } from './add-conversation.tsx'
import { matches, Row, Rows, SectionHeader } from './rows.tsx'
import { inView, viewOptions } from './view.ts'

export function GroupsSection({ preferences }: { preferences: Preferences }): ReactNode {
  const [search, setSearch] = useState<string | null>(null)
  const { page } = place.useValue()
  const shown = inView(useRead('group.list', {}).data?.groups ?? [], preferences, 'groupSort').filter(({ title }) =>
    matches(search, title),
  )
  return (
    <section>
      <SectionHeader
        title={t('Groups', '群')}
        search={search}
        onSearch={setSearch}
        view={viewOptions(preferences, 'groupSort')}
        add={addConversationItem()}
      />
      <Rows of="groups" ids={shown.map(({ id }) => id)} sortable={!search}>
        {shown.map(({ id: groupId, title, name, archived, activity, unread, memberIds }) => (
          <Row
            key={groupId}
            id={groupId}
            title={title}
            faded={archived}
            selected={page !== null && 'groupId' in page && page.groupId === groupId}
            icon={
              <span className="co-faces">
                {memberIds.slice(0, 2).map((agentId) => (
                  <Avatar key={agentId} agentId={agentId} />
                ))}
              </span>
            }
            marks={<ActivityMark activity={activity} unread={unread} />}
            onOpen={() => go({ name: 'group', groupId })}
            actions={
              <Menu
                label={t(`Actions for ${title}`, `${title} 的操作`)}
                items={[
                  {
                    label: t('Rename', '重命名'),
                    icon: Pencil,
                    run: () =>
                      askForText({
                        title: t('Rename group', '重命名群'),
                        label: t('Name', '名称'),
                        initial: name,
                        run: (text) => call('group.update', { groupId, name: text }),
                      }),
                  },
                  {
                    label: t('Settings', '设置'),
                    icon: Settings,
                    run: () => go({ name: 'group', groupId, panel: 'settings' }),
                  },
                  archived && {
                    label: t('Unarchive', '取消归档'),
                    icon: ArchiveRestore,
                    run: () => attempt(call('group.archive', { groupId, archived: false })),
                  },
                ]}
              />
            }
          />
        ))}
      </Rows>
      {shown.length === 0 && (
        <p className="co-side-empty">
          {search
            ? t('Nothing matches.', '没有匹配项。')
            : t('No groups yet. Gather some agents with +.', '还没有群，点击 + 把几个 Agent 聚到一起。')}
        </p>
      )}
    </section>
  )
}
