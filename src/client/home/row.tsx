// A work in a list: its goal, where it stands, and what it changed and took.
import {
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleSlash,
  GitCommitHorizontal,
  GitPullRequestArrow,
  Hourglass,
  type LucideIcon,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { costPhrase } from '../../contract/cost.ts'
import { isJob } from '../../contract/groups.ts'
import type { OpenWork } from '../../contract/home.ts'
import { standstillOf } from '../../contract/standstill.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { headline } from '../../text/clip.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { LineCounts } from '../changes/marks.tsx'
import { formatAgo, inLanguage, t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { Avatar } from '../ui/avatar.tsx'
import { Button, Remark, Tag, type Tone } from '../ui/basics.tsx'
import { Menu } from '../ui/menu.tsx'
import { causeOf, waitText } from '../words.ts'
import { isLive, workMenuItems } from '../work/actions.tsx'
import { askToCommit } from '../work/commit.tsx'
import { HindranceTag, ReopenButton } from '../work/hindrance.tsx'
import { workName } from '../work/name.ts'
import { WorkStanding } from '../work/verdict.tsx'
import { Elapsed } from './elapsed.tsx'
import { Folded } from './folded.tsx'

const GOAL_CHARACTERS = 200

type Listed = WorkSummary | OpenWork

export function WorkRows({
  works,
  ...section
}: {
  id?: string
  title: string
  works: Listed[]
  first: number
}): ReactNode {
  return (
    <Folded items={works} {...section}>
      {(shown) => (
        <ul className="co-rows">
          {shown.map((work) => (
            <WorkRow key={work.id} work={work} />
          ))}
        </ul>
      )}
    </Folded>
  )
}

function WorkRow({ work }: { work: Listed }): ReactNode {
  const { state, number, paused, applied, discarded, readyToReview, changed, caveat, hindrance } = work
  const [tone, Icon] = markOf(work)
  return (
    <li>
      <Icon size={16} className="co-row-mark" data-tone={tone} aria-hidden />
      <div className="co-grow">
        <WorkTitle work={work} />
        <WorkFacts work={work} />
        {'steps' in work && <Doing work={work} />}
        {hindrance && <Remark text={hindrance.text} />}
        {caveat && !applied && !discarded && <Remark text={caveat} />}
      </div>
      <div className="co-row-end">
        {changed && <LineCounts {...changed} />}
        {applied ? <Tag>{t('Committed', '已提交')}</Tag> : discarded && <Tag>{t('Discarded', '已丢弃')}</Tag>}
        {paused && isLive(work) ? (
          <Tag tone="warn">{t('Paused', '已暂停')}</Tag>
        ) : (
          state !== 'running' && state !== 'queued' && <WorkStanding work={work} />
        )}
        {hindrance && <HindranceTag kind={hindrance.kind} />}
        {'plan' in work && <Plan {...work.plan} />}
        {readyToReview && <CommitButton work={work} />}
      </div>
      {isLive(work) && (
        <Menu label={t(`Actions for work ${number}`, `事项 ${number} 的操作`)} items={workMenuItems(work)} />
      )}
    </li>
  )
}

export function isHeldUp(work: Listed): boolean {
  return 'steps' in work && work.state === 'running' && standstillOf(work.steps) !== null
}

function markOf(work: Listed): [Tone, LucideIcon] {
  const { state, applied, discarded, readyToReview, hindrance } = work
  if (isHeldUp(work)) return ['warn', Hourglass]
  if (readyToReview) return [hindrance ? 'warn' : 'info', GitPullRequestArrow]
  if (applied) return ['plain', GitCommitHorizontal]
  if (discarded || state === 'stopped') return ['plain', CircleSlash]
  if (state === 'completed') return ['plain', CircleCheck]
  if (state === 'queued') return ['plain', CircleDashed]
  return state === 'running' ? ['info', CircleDot] : ['warn', CirclePause]
}

export function WorkTitle({ work }: { work: WorkSummary }): ReactNode {
  const goal = headline(work.goal, GOAL_CHARACTERS)
  return (
    <button
      type="button"
      className="co-work-title"
      title={goal}
      onClick={() => openWork(work, work.readyToReview ? 'changes' : undefined)}
    >
      <span>{goal}</span>
    </button>
  )
}

export function WorkFacts({ work }: { work: WorkSummary }): ReactNode {
  const { groupId, wait, paused, usage, startedAt, endedAt } = work
  const group = useRead('group.list', {}).data?.groups.find(({ id }) => id === groupId)
  return (
    <p className="co-facts">
      <span className="co-clip">{group?.title}</span>
      <span>{workName(work)}</span>
      {startedAt !== null && (
        <span>
          <Elapsed work={work} />
        </span>
      )}
      {usage.coverage !== 'none' && <span>{inLanguage(costPhrase(usage))}</span>}
      {endedAt !== null && <span>{formatAgo(endedAt)}</span>}
      {wait && !paused && <span>{inLanguage(wait)}</span>}
    </p>
  )
}

/** Files that are in no repository can only be read and accepted, on the work's page. */
function CommitButton({ work }: { work: WorkSummary }): ReactNode {
  const { data } = useRead('group.branch', { groupId: work.groupId })
  if (work.hindrance?.kind === 'predecessor') return null
  // After a failed check or hook, the dialog has the output, and another try may pass.
  if (work.hindrance?.kind === 'conflict' && work.hindrance.canReopen)
    return <ReopenButton workId={work.id} kind="conflict" />
  return data?.branch && <Button onClick={() => askToCommit(work)}>{t('Commit…', '提交…')}</Button>
}

function Plan({ done, total }: OpenWork['plan']): ReactNode {
  return (
    total > 0 && (
      <span className="co-plan co-muted">
        <span className="co-meter" data-tone="info">
          <div style={{ width: `${(100 * done) / total}%` }} />
        </span>
        {t(`${done} of ${total} done`, `已完成 ${done}/${total}`)}
      </span>
    )
  )
}

/** Who is at it, or else what the next step waits for. */
function Doing({ work: { steps } }: { work: OpenWork }): ReactNode {
  const { nameOf } = useAgents()
  const going = steps.filter(({ state, wait }) => state !== 'queued' && !wait)
  const held = steps.find(({ wait }) => wait?.for === 'provider') ?? (going.length === 0 ? steps[0] : undefined)
  return (
    <p className="co-doing co-muted">
      {going.map(({ id, kind, agentId }) => (
        <span key={id} className="co-who">
          {!isJob(kind) && <Avatar agentId={agentId} size={16} />}
          {isJob(kind) ? causeOf(kind) : `${nameOf(agentId)} · ${causeOf(kind)}`}
        </span>
      ))}
      {held && <span>{waitText(held.wait, nameOf)}</span>}
    </p>
  )
}
