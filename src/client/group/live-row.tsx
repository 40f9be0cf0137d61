import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { PASS } from '../../contract/events.ts'
import { type Dispatch, type Group, type GroupStatus } from '../../contract/groups.ts'
import { listed } from '../../text/clip.ts'
import { call } from '../api/call.ts'
import { useLive } from '../api/live.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'
import { NeedCard } from '../needs/card.tsx'
import { ActivityMark, Button, IconButton, Tag } from '../ui/basics.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { attempt } from '../ui/overlays.tsx'
import { workName } from '../work/name.ts'
import { doingOf, LiveCalls, TryNow } from './doing.tsx'
import { Face, Name } from './face.tsx'

const CALLS_SHOWN = 3

/** A member that is queued or running, until its message takes its place. */
export function LiveRow({
  group,
  dispatch,
  status,
  workNumber,
  hasReplied,
}: {
  group: Group
  dispatch: Dispatch
  status: GroupStatus
  workNumber?: number
  hasReplied: boolean
}): ReactNode {
  const { id: dispatchId, agentId, state, kind, wait } = dispatch
  const run = useLive((runs) => runs[dispatchId])
  const { nameOf } = useAgents()
  const prompts = status.needs.filter((need) => need.prompt && need.dispatchId === dispatchId)
  const next = listed(dispatch.next.map(nameOf), 3)
  const canSendNow =
    kind === 'message' &&
    state === 'queued' &&
    wait?.for === 'agent' &&
    status.dispatches.some((other) => other.agentId === agentId && other.state === 'running')
  const doing = prompts.length > 0 && !wait ? t('Waiting for you', '等待你处理') : doingOf(dispatch, run, nameOf)
  return (
    <article className="co-message" data-author="agent" data-live={state}>
      <Face group={group} agentId={agentId} />
      <div className="co-message-body">
        <div className="co-line">
          <Name group={group} agentId={agentId} />
          {workNumber && <Tag>{workName({ number: workNumber })}</Tag>}
          {state !== 'queued' && !wait && <ActivityMark activity={prompts.length > 0 ? 'waiting' : 'running'} />}
          {hasReplied && <Tag tone="info">{t('Replied, still running', '已回复，仍在运行')}</Tag>}
          <span className="co-muted">{doing}</span>
          {next && <Tag>{t(`Then ${next}`, `随后：${next}`)}</Tag>}
          {canSendNow && (
            <Button onClick={() => attempt(call('dispatch.sendNow', { dispatchId }))}>
              {t('Send now', '立即发送')}
            </Button>
          )}
          <TryNow run={dispatch} />
          <IconButton
            className="co-on-hover"
            icon={X}
            label={t(`Cancel this run of ${nameOf(agentId)}`, `取消 ${nameOf(agentId)} 的这次运行`)}
            onClick={() => attempt(call('dispatch.cancel', { dispatchId }))}
          />
        </div>
        {run && <LiveCalls calls={run.calls.slice(-CALLS_SHOWN)} />}
        {run?.phase === 'thinking' && (
          <p className="co-muted co-clip">{run.thinking.replace(/\s+/g, ' ').slice(-90)}</p>
        )}
        {run && !PASS.startsWith(run.text.trim()) && <Markdown text={run.text} streaming />}
        {prompts.map((need) => (
          <NeedCard key={need.id} need={need} />
        ))}
      </div>
    </article>
  )
}
