import { type ReactNode } from 'react'
import type { Group } from '../../contract/groups.ts'
import type { Work, WorkSummary } from '../../contract/work.ts'
import { useRead } from '../api/queries.ts'
import { RunRow } from '../group/log.tsx'
import { t } from '../language.ts'
import { progressView } from '../progress/view.ts'
import { Empty, Loaded, Section } from '../ui/basics.tsx'
import { isLive, isQueued } from './actions.tsx'
import { AssignmentCard } from './assignment.tsx'
import { WorkCards } from './cards.tsx'
import { WorkControls } from './controls.tsx'
import { Graph } from './graph.tsx'
import { KeptInWorktrees } from './kept.tsx'
import { VerdictCard } from './verdict-card.tsx'
import { AddGoalsButton, WorkList } from './queue.tsx'

export function Works({ group }: { group: Group }): ReactNode {
  const view = progressView(group.id)
  const pickedId = view.useValue().workId
  const list = useRead('work.list', { groupId: group.id })
  const live = useRead('group.status', { groupId: group.id }).data?.works
  const ended = list.data?.works.filter((each) => !isLive(each)) ?? []
  const shown = live && [...live, ...ended]
  const workId = (shown?.find(({ id }) => id === pickedId) ?? shown?.[0])?.id
  const work = useRead('work.get', workId ? { workId } : null)
  const picking = { currentId: workId, onPick: ({ id }: WorkSummary) => view.set({ ...view.get(), workId: id }) }
  const add = group.mode === 'command' && !group.archived && <AddGoalsButton groupId={group.id} />
  return (
    <Loaded query={list}>
      {({ works }) =>
        works.length === 0 ? (
          <Empty>
            <p>{t('No work yet. Give the captain a goal in the chat.', '还没有事项。在聊天中给队长一个目标吧。')}</p>
            {add}
          </Empty>
        ) : (
          <div className="co-stack co-loose">
            {live?.some((each) => each.id !== workId || isQueued(each)) ? (
              <Section title={t('Open and queued', '进行中与排队中')} actions={add}>
                <WorkList works={live} {...picking} />
              </Section>
            ) : (
              add && <div>{add}</div>
            )}
            <Loaded query={work}>{(value) => <WorkView group={group} work={value} />}</Loaded>
            {ended.some(({ id }) => id !== workId) && (
              <Section title={t('History', '历史')}>
                <WorkList works={ended} {...picking} />
              </Section>
            )}
          </div>
        )
      }
    </Loaded>
  )
}

export function WorkView({ group, work }: { group: Group; work: Work }): ReactNode {
  const { assignments, runs } = work
  const needs = (useRead('group.status', { groupId: group.id }).data?.needs ?? []).filter(
    ({ workId }) => (workId ?? work.id) === work.id,
  )
  const planWaits = needs.some(({ kind }) => kind === 'plan')
  return (
    <>
      <div className="co-stack">
        <WorkControls work={work} planWaits={planWaits} />
        <VerdictCard work={work} />
        <WorkCards work={work} needs={needs} />
      </div>
      <KeptInWorktrees work={work} />
      {assignments.length > 0 && (
        <Section title={t('Assignments', '分工')}>
          <Graph group={group} work={work} />
          {assignments.map((assignment) => (
            <AssignmentCard
              key={assignment.id}
              group={group}
              work={work}
              assignment={assignment}
              open={planWaits || assignment.state === 'needs-human' || assignment.state === 'undone'}
            />
          ))}
        </Section>
      )}
      <Section title={t('Timeline', '时间线')}>
        <ul className="co-list">
          {runs.map((run) => (
            <RunRow
              key={run.id}
              group={group}
              run={run}
              subject={assignments.find(({ id }) => id === run.assignmentId)?.key}
            />
          ))}
        </ul>
      </Section>
    </>
  )
}
