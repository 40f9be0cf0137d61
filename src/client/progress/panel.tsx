import { type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { Tabs } from '../ui/basics.tsx'
import { SearchInput } from '../ui/form.tsx'
import { Works } from '../work/works.tsx'
import { Artifacts } from './artifacts.tsx'
import { Conclusions } from './conclusions.tsx'
import { isUnfinished, Tasks } from './tasks.tsx'
import { progressView, type ProgressTab as Tab } from './view.ts'

export function ProgressPanel({ group }: { group: Group }): ReactNode {
  const groupId = group.id
  const view = progressView(groupId)
  const { tab = group.mode === 'command' ? 'work' : 'tasks', search = '' } = view.useValue()
  const works = useRead('work.list', { groupId }).data?.works.length
  const counts: [Tab, string, number | undefined][] = [
    ['work', t('Works', '全部事项'), works],
    ['tasks', t('Tasks', '任务'), useRead('task.list', { groupId }).data?.tasks.filter(isUnfinished).length],
    ['artifacts', t('Artifacts', '成果'), useRead('group.artifacts', { groupId, limit: 1 }).data?.total],
    ['conclusions', t('Conclusions', '结论'), useRead('conclusion.list', { groupId }).data?.conclusions.length],
  ]
  const tabs = counts
    .filter(([id]) => id !== 'work' || works || group.mode === 'command')
    .map(([id, name, count]): [Tab, string] => [id, `${name} ${count ?? ''}`])
  const List = { work: Works, tasks: Tasks, artifacts: Artifacts, conclusions: Conclusions }[tab]
  return (
    <div className="co-stack">
      <Tabs tabs={tabs} current={tab} onPick={(picked) => view.set({ ...view.get(), tab: picked })} />
      {tab !== 'work' && (
        <SearchInput
          label={t('Search', '搜索')}
          value={search}
          onChange={(typed) => view.set({ ...view.get(), search: typed })}
        />
      )}
      <List group={group} search={search} />
    </div>
  )
}
