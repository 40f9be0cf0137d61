// The sidebar's view options, which are kept in the profile.
import type { Preferences } from '../../contract/agents.ts'
import { call } from '../api/call.ts'
import { t } from '../language.ts'
import type { MenuEntry, MenuItem } from '../ui/menu.tsx'
import { attempt } from '../ui/overlays.tsx'

type SortKey = 'chatSort' | 'groupSort'

const FILTER_OF = { chatSort: 'archived', groupSort: 'archivedGroups' } as const

export function viewOptions(preferences: Preferences, sort: SortKey): MenuEntry[] {
  const option = <Key extends keyof Preferences>(key: Key, value: Preferences[Key], label: string): MenuItem => ({
    label,
    checked: preferences[key] === value,
    run: () => attempt(call('preferences.update', { [key]: value })),
  })
  return [
    sort === 'chatSort' ? t('Sort chats', '私聊排序') : t('Sort groups', '群排序'),
    option(sort, 'recent', t('Recently updated', '最近更新')),
    option(sort, 'manual', t('Manual', '手动')),
    t('Archived', '已归档'),
    option(FILTER_OF[sort], 'hide', t('Hide archived', '隐藏已归档')),
    option(FILTER_OF[sort], 'include', t('Include archived', '包含已归档')),
    option(FILTER_OF[sort], 'only', t('Only archived', '仅已归档')),
  ]
}

export function inView<Item extends { archived: boolean; pinned?: boolean; position: number; updatedAt: number }>(
  items: Item[],
  preferences: Preferences,
  sort: SortKey,
): Item[] {
  const filter = preferences[FILTER_OF[sort]]
  return items
    .filter(({ archived }) => filter === 'include' || archived === (filter === 'only'))
    .toSorted(
      (a, b) =>
        Number(b.pinned ?? 0) - Number(a.pinned ?? 0) ||
        (preferences[sort] === 'manual' ? a.position - b.position : b.updatedAt - a.updatedAt),
    )
}
