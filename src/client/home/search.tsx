import { type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Value } from '../../contract/index.ts'
import { useRead } from '../api/queries.ts'
import { formatTime, t } from '../language.ts'
import { go } from '../navigation.ts'
import { remembered } from '../stored.ts'
import { Empty, Loaded, Problem } from '../ui/basics.tsx'
import { SearchInput } from '../ui/form.tsx'
import { Folded } from './folded.tsx'
import { WorkRows } from './row.tsx'

export const typedSearch = remembered('search.home', '')
const typed = remembered('search.messages', '')

export function SearchResults({ query, groups }: { query: string; groups: Group[] }): ReactNode {
  const works = useRead('work.search', { query }, 'smooth')
  const messages = useRead('message.search', { query }, 'smooth')
  return (
    <>
      <Problem error={works.error ?? messages.error} />
      {works.data?.works.length === 0 && messages.data?.hits.length === 0 && (
        <Empty>{t('Nothing matches. Try other words.', '没有匹配的内容，请换个词试试。')}</Empty>
      )}
      <WorkRows title={t('Works', '事项')} works={works.data?.works ?? []} first={10} />
      <Folded title={t('Messages', '消息')} items={messages.data?.hits ?? []} first={10}>
        {(hits) => <MessageHits hits={hits} groups={groups} />}
      </Folded>
    </>
  )
}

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
              <MessageHits hits={hits} groups={groups} />
            )
          }
        </Loaded>
      )}
    </>
  )
}

function MessageHits({ hits, groups }: Value<'message.search'> & { groups: Group[] }): ReactNode {
  return hits.map(({ groupId, messageId, excerpt, excerptZh, createdAt }) => (
    <button key={messageId} type="button" className="co-card" onClick={() => go({ name: 'group', groupId, messageId })}>
      <span className="co-muted">
        {groups.find(({ id }) => id === groupId)?.title ?? t('Archived group', '已归档的群')} · {formatTime(createdAt)}
      </span>
      {t(excerpt, excerptZh ?? excerpt)}
    </button>
  ))
}
