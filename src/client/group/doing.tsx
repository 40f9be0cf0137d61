// What a run that hasn't ended is doing.
import { CircleHelp, Dot, Ellipsis, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { LiveCall, LiveRun } from '../../contract/events.ts'
import { needsHuman } from '../../contract/faults.ts'
import { isJob, type Dispatch } from '../../contract/groups.ts'
import { call } from '../api/call.ts'
import { inLanguage, t } from '../language.ts'
import { Button } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'
import { causeOf, waitText } from '../words.ts'

export function doingOf(
  { state, wait, kind }: Dispatch,
  run: LiveRun | undefined,
  nameOf: (agentId: string | null) => string,
): string {
  if (state === 'queued' || wait) return waitText(wait, nameOf)
  return isJob(kind) ? causeOf(kind) : phaseText(run)
}

export function TryNow({ run: { id: dispatchId, wait } }: { run: Dispatch }): ReactNode {
  // A fault that only the human can mend has a card with this button.
  if (wait?.for !== 'provider' || wait.nextTryAt === null || needsHuman(wait.fault)) return null
  return <Button onClick={() => attempt(call('dispatch.retry', { dispatchId }))}>{t('Try now', '立即重试')}</Button>
}

export function LiveCalls({ calls }: { calls: LiveCall[] }): ReactNode {
  if (calls.length === 0) return null
  const marks = {
    running: [Ellipsis, 'info', t('Running', '运行中')],
    ok: [Dot, 'plain', t('Ended', '已结束')],
    error: [X, 'bad', t('Failed', '失败')],
    unknown: [CircleHelp, 'warn', t('Unknown', '结果未知')],
  } as const
  return (
    <ol className="co-calls" aria-label={t('Latest tool calls', '最近的工具调用')}>
      {calls.map(({ number, tool, subject, outcome }) => {
        const [Icon, tone, label] = marks[outcome]
        return (
          <li key={number} className="co-line co-nowrap co-muted" data-tone={tone}>
            <Icon size={13} className="co-toned" role="img" aria-label={label} />
            <code className="co-clip" title={subject}>
              <b>{tool}</b> {subject}
            </code>
          </li>
        )
      })}
    </ol>
  )
}

function phaseText(run: LiveRun | undefined): string {
  if (run?.trouble) return inLanguage(run.trouble)
  const tools = [...new Set(run?.tools)].join(', ')
  return {
    waiting: t('Waiting for the model', '等待模型'),
    thinking: t('Thinking', '思考中'),
    replying: t('Replying', '回复中'),
    tools: tools ? t(`Running ${tools}`, `正在运行 ${tools}`) : t('Waiting for the model', '等待模型'),
    finishing: t('Finishing', '收尾中'),
  }[run?.phase ?? 'waiting']
}
