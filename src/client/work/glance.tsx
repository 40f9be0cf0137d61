// A running work at a glance: how far its plan is, who is doing what, and which files it has touched.
import type { ReactNode } from 'react'
import type { Dispatch, Group } from '../../contract/groups.ts'
import type { Work } from '../../contract/work.ts'
import { useLive } from '../api/live.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { ChangeMark } from '../changes/marks.tsx'
import { doingOf, LiveCalls, TryNow } from '../group/doing.tsx'
import { Elapsed } from '../home/elapsed.tsx'
import { t } from '../language.ts'
import { openWork } from '../navigation.ts'
import { Who } from '../ui/avatar.tsx'
import { Tag } from '../ui/basics.tsx'
import { causeOf } from '../words.ts'
import { isLive } from './actions.tsx'
import { assignmentLabel } from './labels.tsx'

const FILES_NAMED = 8

export function Glance({ group, work }: { group: Group; work: Work }): ReactNode {
  const open = work.runs.filter(({ endedAt }) => endedAt === null)
  const planned = work.assignments.filter(({ state }) => state !== 'dropped')
  const done = planned.filter(({ state }) => state === 'done').length
  const files = useRead('work.changes', { workId: work.id }).data?.files ?? []
  if (!isLive(work) || open.length === 0) return null
  const title = t('Now', '当前')
  return (
    <section className="co-card co-glance" aria-label={title}>
      <div className="co-line">
        <h2 className="co-grow co-muted">{title}</h2>
        {planned.length > 0 && (
          <span className="co-muted">{t(`${done} of ${planned.length} done`, `已完成 ${done}/${planned.length}`)}</span>
        )}
      </div>
      {planned.length > 0 && (
        <ol className="co-plan-bar" aria-label={t('Plan', '计划')}>
          {planned.map((assignment) => {
            const [tone, state] = assignmentLabel(assignment, work)
            return (
              <li key={assignment.id} className="co-clip co-muted" data-tone={tone}>
                <b>{assignment.key}</b> {state}
              </li>
            )
          })}
        </ol>
      )}
      {open.map((run) => (
        <OpenRun
          key={run.id}
          group={group}
          run={run}
          subject={planned.find(({ id }) => id === run.assignmentId)?.key}
        />
      ))}
      {files.length > 0 && (
        <div className="co-line co-tight" role="group" aria-label={t('Files touched', '已改动的文件')}>
          {files.slice(0, FILES_NAMED).map(({ path, change }) => (
            <button
              key={path}
              type="button"
              className="co-file"
              title={path}
              onClick={() => openWork(work, 'changes', path)}
            >
              <ChangeMark change={change} />
              <span className="co-clip">{path.split('/').at(-1)}</span>
            </button>
          ))}
          {files.length > FILES_NAMED && (
            <button type="button" className="co-link co-muted" onClick={() => openWork(work, 'changes')}>
              {t(`and ${files.length - FILES_NAMED} more`, `另有 ${files.length - FILES_NAMED} 个`)}
            </button>
          )}
        </div>
      )}
    </section>
  )
}

function OpenRun({ group, run, subject }: { group: Group; run: Dispatch; subject?: string }): ReactNode {
  const live = useLive((runs) => runs[run.id])
  const { nameOf } = useAgents()
  const [cause, doing] = [causeOf(run.kind), doingOf(run, live, nameOf)]
  const isOutage = run.wait?.for === 'provider'
  return (
    <div className="co-stack co-tight">
      <div className="co-line co-open-run">
        <Who agentId={run.agentId} group={group} />
        <Tag>{subject ? `${cause} · ${subject}` : cause}</Tag>
        {!isOutage && doing !== cause && <span className="co-grow co-muted">{doing}</span>}
        <span className="co-muted co-run-time">
          <Elapsed work={run} />
        </span>
      </div>
      {isOutage && (
        <div className="co-banner co-heading" data-tone="warn">
          <span className="co-grow">{doing}</span>
          <TryNow run={run} />
        </div>
      )}
      {live && <LiveCalls calls={live.calls} />}
    </div>
  )
}
