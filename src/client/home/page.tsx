import { FolderPlus, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import { useRead } from '../api/queries.ts'
import { t } from '../language.ts'
import { go } from '../navigation.ts'
import { Button, Loaded, PageFrame } from '../ui/basics.tsx'
import { SearchInput } from '../ui/form.tsx'
import { Headline, MorningSections, useMorning } from './board.tsx'
import { FirstRun } from './first-run.tsx'
import { SandboxGaps } from './gaps.tsx'
import { GoalBox } from './goal-box.tsx'
import { Profile } from './profile.tsx'
import { Agents, Groups } from './roster.tsx'
import { SearchResults, typedSearch } from './search.tsx'

export function HomePage(): ReactNode {
  const agents = useRead('agent.list', { includeDeleted: true }).data?.agents
  const listing = useRead('group.list', {})
  const groups = listing.data?.groups.filter(({ archived }) => !archived)
  const morning = useMorning()
  const query = typedSearch.useValue()
  if (!agents || !groups) return <Loaded query={listing}>{() => null}</Loaded>
  const isNew = groups.length === 0 && agents.every(({ deleted }) => deleted)
  return (
    <PageFrame
      title={t('My Agents', '我的 Agent')}
      intro={
        isNew ? (
          t(
            'Hand a team a goal, and come back to a result that has passed your checks.',
            '把目标交给团队，回来时就有一份通过了检查的结果。',
          )
        ) : (
          <Headline morning={morning} />
        )
      }
      actions={isNew ? <NewAgentButton /> : <Tools query={query} />}
    >
      {query.trim() && !isNew ? (
        <SearchResults query={query} groups={groups} />
      ) : (
        <>
          {isNew ? <FirstRun /> : <GoalBox groups={groups.filter(takesGoals)} />}
          <MorningSections morning={morning} />
          {!isNew && <Groups groups={groups} />}
          {!isNew && <Agents actions={<NewAgentButton />} />}
          <HostLimits />
          <Profile />
        </>
      )}
    </PageFrame>
  )
}

export function StartPage(): ReactNode {
  return (
    <PageFrame
      title={t('New project', '新项目')}
      intro={t('A group that takes goals for one folder.', '为一个文件夹建立接收目标的群。')}
    >
      <FirstRun />
    </PageFrame>
  )
}

function takesGoals({ mode }: Group): boolean {
  return mode === 'command'
}

function Tools({ query }: { query: string }): ReactNode {
  return (
    <div className="co-home-tools">
      <SearchInput label={t('Search works and messages', '搜索事项和消息')} value={query} onChange={typedSearch.set} />
      <Button icon={FolderPlus} onClick={() => go({ name: 'start' })}>
        {t('New project', '新项目')}
      </Button>
    </div>
  )
}

function NewAgentButton(): ReactNode {
  return (
    <Button icon={Plus} onClick={() => go({ name: 'agent' })}>
      {t('New agent', '新建 Agent')}
    </Button>
  )
}

function HostLimits(): ReactNode {
  return (
    <Loaded query={useRead('host.status', {})}>
      {({ features, sandbox }) => {
        const missing = features.filter(({ present }) => !present).map(({ name, nameZh }) => t(name, nameZh))
        return (
          <>
            {missing.length > 0 && (
              <p className="co-banner" data-tone="plain">
                {t('Not available on this DSH: ', '此 DSH 不支持：')}
                {missing.join('; ')}
              </p>
            )}
            <SandboxGaps gaps={sandbox.gaps} />
          </>
        )
      }}
    </Loaded>
  )
}
