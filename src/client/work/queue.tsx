// Works as rows: the open ones, and the queue with its order.
import { ArrowDown, ArrowUp, ArrowUpToLine, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { standstillOf } from '../../contract/standstill.ts'
import type { WorkSummary } from '../../contract/work.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { formatTime, inLanguage, t } from '../language.ts'
import { Button } from '../ui/basics.tsx'
import { Menu, type MenuEntry } from '../ui/menu.tsx'
import { attempt, showDialog } from '../ui/overlays.tsx'
import { waitText } from '../words.ts'
import { workName } from './name.ts'
import { isLive, isQueued, workMenuItems } from './actions.tsx'
import { AddGoalsDialog } from './goal-dialogs.tsx'
import { PresentStanding } from './verdict.tsx'

export function AddGoalsButton({ groupId }: { groupId: string }): ReactNode {
  return (
    <Button icon={Plus} onClick={() => showDialog(<AddGoalsDialog groupId={groupId} />)}>
      {t('Add goals', '添加目标')}
    </Button>
  )
}

interface Picking {
  onPick(work: WorkSummary): void
}

/** Of one group. Those that are queued must be in the queue's order, and can be moved in it. */
export function WorkList({ works, ...picking }: { works: WorkSummary[] } & Picking): ReactNode {
  const queue = works.filter(isQueued)
  return (
    <ul className="co-list co-works">
      {works.map((work) => (
        <WorkRow key={work.id} work={work} moves={movesOf(work, queue)} {...picking} />
      ))}
    </ul>
  )
}

function WorkRow({ work, moves, onPick }: { work: WorkSummary; moves: MenuEntry[] } & Picking): ReactNode {
  const { id, groupId, state, number, goal, paused, wait, hindrance, touchedAt } = work
  const runs = useRead('group.status', { groupId }).data?.dispatches ?? []
  const standstill = state === 'running' ? standstillOf(runs.filter(({ workId }) => workId === id)) : null
  const { nameOf } = useAgents()
  return (
    <li>
      <span className="co-muted co-work-number" title={workName(work)}>
        {number}
      </span>
      <div className="co-grow">
        <button type="button" className="co-link co-clip" onClick={() => onPick(work)}>
          {goal}
        </button>
        {wait && !paused && <p className="co-muted">{inLanguage(wait)}</p>}
        {hindrance && <p className="co-muted">{inLanguage(hindrance.text)}</p>}
        {standstill && <p className="co-muted">{waitText(standstill, nameOf)}</p>}
      </div>
      <PresentStanding work={work} standstill={standstill} />
      {isLive(work) ? (
        <Menu
          label={t(`Actions for work ${number}`, `事项 ${number} 的操作`)}
          items={[...moves, ...workMenuItems(work)]}
        />
      ) : (
        <span className="co-muted">{formatTime(touchedAt)}</span>
      )}
    </li>
  )
}

function movesOf(work: WorkSummary, queue: WorkSummary[]): MenuEntry[] {
  const index = queue.indexOf(work)
  const inFrontOf = (place: number) => (): void =>
    attempt(call('work.move', { workId: work.id, before: queue[place]?.id ?? null }))
  return [
    index > 1 && { label: t('Move to the front', '移到最前'), icon: ArrowUpToLine, run: inFrontOf(0) },
    index > 0 && { label: t('Move up', '上移'), icon: ArrowUp, run: inFrontOf(index - 1) },
    index >= 0 &&
      index < queue.length - 1 && { label: t('Move down', '下移'), icon: ArrowDown, run: inFrontOf(index + 2) },
  ]
}
