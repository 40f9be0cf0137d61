import { ChevronRight, Clock, Coins, Folder, GitBranch, GitCommitHorizontal, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { WorkTab } from '../../contract/address.ts'
import { costPhrase } from '../../contract/cost.ts'
import type { Group, Need } from '../../contract/groups.ts'
import { passes } from '../../contract/proof.ts'
import { standstillOf } from '../../contract/standstill.ts'
import type { Work } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { useRead } from '../api/queries.ts'
import { LineCounts } from '../changes/marks.tsx'
import { Elapsed } from '../home/elapsed.tsx'
import { formatTime, inLanguage, t } from '../language.ts'
import { go, openWork } from '../navigation.ts'
import { Tabs, Tag } from '../ui/basics.tsx'
import { ChangeStanding } from './commit.tsx'
import { WorkControls } from './controls.tsx'
import { HindranceBanner } from './hindrance.tsx'
import { workName } from './name.ts'
import { PresentStanding } from './verdict.tsx'

const TITLE_CHARACTERS = 240

export function WorkHead({
  group,
  work,
  needs,
  tab,
}: {
  group: Group
  work: Work
  needs: Need[]
  tab: WorkTab
}): ReactNode {
  const { id: workId, goal, folder, commit, discarded, startedAt, acceptedAt, usage } = work
  // Until the human accepts it, a work whose checks failed has no verdict to say so.
  const { verdict, proof } = work
  const hasFailed = !verdict && proof?.result && !proof.outdated && !passes(proof.result)
  const branch = commit ? work.committedTo : !discarded && work.branch
  const files = useRead('work.changes', { workId }).data?.files ?? []
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0)
  const changes = (
    <>
      {t('Changes', '改动')}
      {files.length > 0 && <Tag>{files.length}</Tag>}
      {files.length > 0 && <LineCounts added={sum('added')} removed={sum('removed')} />}
    </>
  )
  return (
    <header className="co-work-head">
      <div className="co-line co-nowrap co-tight co-muted">
        <button type="button" className="co-link co-clip" onClick={() => go({ name: 'group', groupId: group.id })}>
          {group.title}
        </button>
        <ChevronRight size={12} />
        <span className="co-mark">{workName(work)}</span>
      </div>
      <div className="co-heading">
        <h1 className="co-grow co-clamp">{headline(goal, TITLE_CHARACTERS)}</h1>
        <WorkControls work={work} needs={needs} tab={tab} />
      </div>
      <div className="co-work-facts">
        <span className="co-line co-tight">
          <PresentStanding work={work} standstill={work.state === 'running' ? standstillOf(work.runs) : null} />
          {hasFailed && <Tag tone="bad">{t('Checks failed', '检查未通过')}</Tag>}
          {acceptedAt !== null && <Tag>{t('Accepted by you', '你已验收')}</Tag>}
          <ChangeStanding work={work} />
        </span>
        {folder && (
          <Fact icon={Folder} title={folder}>
            {folder.split(/[\\/]/).findLast(Boolean)}
          </Fact>
        )}
        {branch && (
          <Fact icon={GitBranch} title={branch}>
            {branch}
          </Fact>
        )}
        {commit && (
          <Fact icon={GitCommitHorizontal} title={commit}>
            {commit.slice(0, 10)}
          </Fact>
        )}
        {startedAt !== null && (
          <Fact icon={Clock} title={t('Started: ', '开始于：') + formatTime(startedAt)}>
            <Elapsed work={work} />
          </Fact>
        )}
        {usage.coverage !== 'none' && <Fact icon={Coins}>{inLanguage(costPhrase(usage))}</Fact>}
      </div>
      <HindranceBanner work={work} />
      <Tabs<WorkTab>
        tabs={[
          ['overview', t('Overview', '概览')],
          ['changes', changes],
          ['activity', t('Activity', '动态')],
        ]}
        current={tab}
        onPick={(picked) => openWork(work, picked === 'overview' ? undefined : picked)}
      />
    </header>
  )
}

function Fact({ icon: Icon, title, children }: { icon: LucideIcon; title?: string; children: ReactNode }): ReactNode {
  return (
    <span className="co-who co-muted" title={title}>
      <Icon size={14} />
      <span className="co-clip">{children}</span>
    </span>
  )
}
