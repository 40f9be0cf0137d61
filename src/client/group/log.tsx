import { useState, type ReactNode } from 'react'
import { LOGGED_DISCUSSIONS, type Dispatch, type Group, type GroupStatus } from '../../contract/groups.ts'
import { noSnapshots } from '../../contract/undo.ts'
import { call } from '../api/call.ts'
import { useAgents } from '../api/queries.ts'
import { openRunChanges } from '../changes/run-changes.tsx'
import { openSession } from '../host/bridge.ts'
import { formatDuration, formatTime, inLanguage, t } from '../language.ts'
import { go } from '../navigation.ts'
import { UndoButton } from '../progress/undo.tsx'
import { Who } from '../ui/avatar.tsx'
import { Button, StateTag } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'
import { causeOf, costOf, dispatchLabel, waitText, type Label } from '../words.ts'
import { RetryButtons } from './retry.tsx'

export function DispatchLog({
  group,
  status: { discussions, dispatches },
}: {
  group: Group
  status: GroupStatus
}): ReactNode {
  const [open, setOpen] = useState(false)
  const recent = discussions.slice(-LOGGED_DISCUSSIONS).toReversed()
  const used = (discussion: GroupStatus['discussions'][number]): string =>
    t(
      `${discussion.used} of ${discussion.allowance} automatic replies used`,
      `已用 ${discussion.used}/${discussion.allowance} 次自动回复`,
    )
  return (
    recent[0] && (
      <details className="co-log" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className="co-summary co-muted">
          {t('Dispatch log', '派发记录')} · {used(recent[0])}
        </summary>
        {open && (
          <div className="co-log-body">
            {recent.map((discussion, index) => (
              <div key={discussion.id}>
                {index > 0 && (
                  <p className="co-muted">
                    {t('Earlier discussion', '更早的讨论')} · {used(discussion)}
                  </p>
                )}
                <ul className="co-list">
                  {dispatches
                    .filter(({ discussionId }) => discussionId === discussion.id)
                    .map((run) => (
                      <RunRow key={run.id} group={group} run={run} />
                    ))}
                </ul>
              </div>
            ))}
          </div>
        )}
      </details>
    )
  )
}

/** Who ran, why, how it ended and what it cost. */
export function RunRow({ group, run, subject }: { group: Group; run: Dispatch; subject?: string }): ReactNode {
  const {
    id: dispatchId,
    agentId,
    state,
    kind,
    reason,
    wait,
    sourceMessageId,
    sessionId,
    startedAt,
    endedAt,
    canContinue,
    undo,
    snapshotFailure,
  } = run
  const { nameOf } = useAgents()
  const cause = subject ? `${causeOf(kind)} · ${subject}` : causeOf(kind)
  const facts =
    state === 'queued' || wait
      ? [waitText(wait, nameOf)]
      : [
          startedAt && formatTime(startedAt),
          startedAt && endedAt && formatDuration(endedAt - startedAt),
          costOf(run),
          reason && inLanguage(reason),
          snapshotFailure && inLanguage(noSnapshots(snapshotFailure)),
        ]
  return (
    <li>
      <Who agentId={agentId} group={group} />
      <StateTag label={labelOf(run)} />
      {sourceMessageId ? (
        <button
          type="button"
          className="co-link"
          onClick={() => go({ name: 'group', groupId: group.id, messageId: sourceMessageId })}
        >
          {cause}
        </button>
      ) : (
        cause
      )}
      <span className="co-grow co-muted">{facts.filter(Boolean).join(' · ')}</span>
      {sessionId && (
        <button type="button" className="co-link co-muted" onClick={() => attempt(openSession(sessionId))}>
          {t('Session', '会话')}
        </button>
      )}
      {canContinue && (
        <Button onClick={() => attempt(call('dispatch.continue', { dispatchId }))}>{t('Continue', '续写')}</Button>
      )}
      {undo !== 'none' && (
        <button
          type="button"
          className="co-link co-muted"
          onClick={() => openRunChanges(dispatchId, { groupId: group.id, workId: run.workId ?? undefined, agentId })}
        >
          {t('Its changes', '查看改动')}
        </button>
      )}
      <RetryButtons run={run} />
      <UndoButton runId={dispatchId} undo={undo} />
    </li>
  )
}

function labelOf({ state, wait, found }: Dispatch): Label {
  if (found === 'failed-check') return ['bad', t('Check failed', '检查未通过')]
  if (found === 'conflict') return ['warn', t('Conflict', '有冲突')]
  if (wait?.for === 'provider') return ['warn', t('Waiting for the provider', '等待服务商')]
  return dispatchLabel(wait ? 'queued' : state)
}
