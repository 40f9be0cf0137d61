import { type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { useRead } from '../api/queries.ts'
import { formatTime, t } from '../language.ts'
import { go } from '../navigation.ts'
import { remembered } from '../stored.ts'
import { Empty, Loaded } from '../ui/basics.tsx'
import { SearchInput } from '../ui/form.tsx'

const typed = remembered('search.messages', '')

export function MessageSearch({ groups, autoFocus }: { groups: Group[]; autoFocus?: boolean }): ReactNode {
  const query = typed.useValue()
  const found = useRead('message.search', query.trim() ? { query } : null, 'smooth')
  return (
    <>
      <SearchInput
        autoFocus={autoFocus}
        label={t('Search the messages of all groups', '搜索所有群的消息')}
        value={query}
        onChange={typed.set}
      />
      {query.trim() && (
        <Loaded query={found}>
          {({ hits }) =>
            hits.length === 0 ? (
              <Empty>{t('No message matches. Try other words.', '没有匹配的消息，请换个词试试。')}</Empty>
            ) : (
              hits.map(({ groupId, messageId, excerpt, excerptZh, createdAt }) => (
                <button
                  key={messageId}
                  type="button"
                  className="co-card"
                  onClick={() => go({ name: 'group', groupId, messageId })}
                >
                  <span className="co-muted">
                    {groups.find(({ id }) => id === groupId)?.title ?? t('Archived group', '已归档的群')} ·{' '}
                    {formatTime(createdAt)}
                  </span>
                  {t(excerpt, excerptZh ?? excerpt)}
                </button>
              ))
            )
          }
        </Loaded>
      )}
    </>
  )
}
