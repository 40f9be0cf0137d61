import { useState, type ReactNode } from 'react'
import type { Delegation, DeskRow, DeskSession } from '../../contract/oversight.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { openSession } from '../host/bridge.ts'
import { counted, formatAgo, t } from '../language.ts'
import { stored } from '../stored.ts'
import { Avatar } from '../ui/avatar.tsx'
import { Button, Empty, Loaded, PageFrame, Section, StateTag, Tabs, Tag } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'
import type { Label } from '../words.ts'

export function DeskPage(): ReactNode {
  const [days, setDays] = useState<'7' | '30' | 'all'>('7')
  const desk = useRead('desk.get', { days: days === 'all' ? null : Number(days) }, 'smooth')
  return (
    <PageFrame
      title={t('Desk', '工作台')}
      intro={t('Who is running, who waits for you, and on what.', '谁在运行，谁在等你，各在做什么。')}
      actions={
        <Tabs
          tabs={[
            ['7', t('7 days', '7 天')],
            ['30', t('30 days', '30 天')],
            ['all', t('All', '全部')],
          ]}
          current={days}
          onPick={setDays}
        />
      }
    >
      <Loaded query={desk}>
        {({ rows, delegations }) => (
          <>
            <div className="co-stack">
              {rows.length > 0 && (
                <div className="co-line" role="group" aria-label={t('Totals', '合计')}>
                  <b className="co-grow">{t('In all', '合计')}</b>
                  <Counts sessions={rows.flatMap(({ sessions }) => sessions)} />
                </div>
              )}
              {rows.length === 0 && (
                <Empty>
                  {t(
                    'Create an agent, or a custom preset in DSH, and it appears here.',
                    '创建 Agent 或 DSH 自定义预设后，会显示在这里。',
                  )}
                </Empty>
              )}
              {rows.map((row) => (
                <Row key={row.kind + row.id} row={row} />
              ))}
            </div>
            <Delegations delegations={delegations} />
          </>
        )}
      </Loaded>
    </PageFrame>
  )
}

function stateLabel(state: DeskSession['state']): Label {
  const labels: Record<typeof state, Label> = {
    waiting: ['warn', t('Waiting for you', '等待你处理')],
    running: ['info', t('Running', '运行中')],
    queued: ['plain', t('Queued', '排队中')],
    error: ['bad', t('Error', '出错')],
    idle: ['plain', t('Idle', '空闲')],
  }
  return labels[state]
}

function withChildren(sessions: DeskSession[]): DeskSession[] {
  return sessions.flatMap((session) => [session, ...withChildren(session.children)])
}

function Counts({ sessions }: { sessions: DeskSession[] }): ReactNode {
  // A delegate is listed twice.
  const all = [...new Map(withChildren(sessions).map((session) => [session.id, session])).values()]
  const count = (state: DeskSession['state']): number => all.filter((session) => session.state === state).length
  return (
    <>
      <Tag tone={count('running') > 0 ? 'info' : 'plain'}>
        {t(`${count('running')} running`, `${count('running')} 运行中`)}
      </Tag>
      <Tag tone={count('waiting') > 0 ? 'warn' : 'plain'}>
        {t(`${count('waiting')} waiting`, `${count('waiting')} 等待`)}
      </Tag>
      {count('error') > 0 && <Tag tone="bad">{counted(count('error'), 'error', '出错')}</Tag>}
      <span className="co-muted">
        {all.length === 0 ? t('No sessions', '没有会话') : counted(all.length, 'session', '个会话')}
      </span>
    </>
  )
}

function Row({ row: { kind, id, name, sessions } }: { row: DeskRow }): ReactNode {
  const unfolded = stored(`desk.${kind}.${id}`, false)
  const open = unfolded.useValue()
  if (kind === 'unknown') {
    return (
      <div className="co-card">
        <p className="co-muted">
          {t("DSH doesn't say which preset these sessions have.", 'DSH 未说明这些会话使用哪个预设。')}
        </p>
        <Sessions sessions={sessions} />
      </div>
    )
  }
  return (
    <details className="co-card" open={open} onToggle={(event) => unfolded.set(event.currentTarget.open)}>
      <summary className="co-summary">
        {kind === 'agent' ? <Avatar agentId={id} size={24} /> : <Tag>{t('Preset', '预设')}</Tag>}
        <b className="co-grow co-clip">{name}</b>
        <Counts sessions={sessions} />
      </summary>
      {open &&
        (sessions.length === 0 ? (
          <p className="co-muted">
            {t(
              'Nothing in this period. Start a chat, or look further back.',
              '此时间段内没有会话。可新建私聊，或放宽时间范围。',
            )}
          </p>
        ) : (
          <Sessions sessions={sessions} />
        ))}
    </details>
  )
}

function Sessions({ sessions }: { sessions: DeskSession[] }): ReactNode {
  const marks = { helper: t('Helper', '助手'), delegate: t('Delegated', '委派'), replaced: t('Replaced', '已被取代') }
  return (
    <ul className="co-list">
      {sessions.map(({ id, title, titleZh, state, mark, updatedAt, parentId, children }) => (
        <li key={id}>
          <StateTag label={stateLabel(state)} />
          <button
            type="button"
            className="co-link co-grow co-clip"
            onClick={() => attempt(openSession(id, parentId ?? undefined))}
          >
            {t(title, titleZh) || t('Untitled', '未命名')}
          </button>
          {mark ? <Tag>{marks[mark]}</Tag> : parentId && <Tag>{t('Subagent', '子 Agent')}</Tag>}
          <span className="co-muted">
            {children.length > 0 && `${counted(children.length, 'subagent', '个子 Agent')} · `}
            {formatAgo(updatedAt)}
          </span>
          {children.length > 0 && <Sessions sessions={children} />}
        </li>
      ))}
    </ul>
  )
}

function Delegations({ delegations }: { delegations: Delegation[] }): ReactNode {
  const { nameOf } = useAgents()
  const labels: Record<Delegation['state'], Label> = {
    asking: ['warn', t('Waiting for you', '等待你批准')],
    queued: stateLabel('queued'),
    running: stateLabel('running'),
    waiting: stateLabel('waiting'),
    completed: ['good', t('Completed', '已完成')],
    declined: ['plain', t('Declined', '已拒绝')],
    cancelled: ['plain', t('Cancelled', '已取消')],
    failed: ['bad', t('Failed', '失败')],
    interrupted: ['warn', t('Interrupted', '被中断')],
  }
  return (
    <Section title={t('Delegations', '委派记录')}>
      {delegations.length === 0 && (
        <Empty>
          {t(
            'None yet. In any chat, ask for a task to be delegated to an agent or a preset.',
            '还没有委派。可在任意会话中要求把任务委派给某个 Agent 或预设。',
          )}
        </Empty>
      )}
      {delegations.map(({ id, callerAgentId, callerSessionId, sessionId, target, task, state, error, createdAt }) => (
        <div key={id} className="co-card">
          <div className="co-line">
            <span className="co-grow">
              <button type="button" className="co-link" onClick={() => attempt(openSession(callerSessionId))}>
                {nameOf(callerAgentId) || t('An ordinary session', '普通会话')}
              </button>{' '}
              → <b>{target}</b>
            </span>
            <StateTag label={labels[state]} />
            <span className="co-muted">{formatAgo(createdAt)}</span>
            {sessionId && (
              <Button onClick={() => attempt(openSession(sessionId, callerSessionId))}>
                {state === 'completed' ? t('Open the result', '查看结果') : t('Open the session', '打开会话')}
              </Button>
            )}
          </div>
          <p className="co-clamp">{task}</p>
          {state === 'failed' && <p className="co-muted co-text">{error}</p>}
        </div>
      ))}
    </Section>
  )
}
