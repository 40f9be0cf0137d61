import type { ReactNode } from 'react'
import type { GroupUsage } from '../../contract/progress.ts'
import { useAgents } from '../api/queries.ts'
import { counted, formatTime, t } from '../language.ts'

const HOUR_MS = 3_600_000
const BARS = 24
const COLOURS = ['#4d7cfe', '#f0823c', '#35b37e', '#ad7be0', '#e8b931', '#e8648b', '#3fb6d3', '#8993a4']

/** Stacked bars, each a whole number of hours. */
export function UsageChart({ series }: Pick<GroupUsage, 'series'>): ReactNode {
  const { nameOf } = useAgents()
  const agentIds = [...new Set(series.map(({ agentId }) => agentId))]
  const end = (series.at(-1)?.hour ?? 0) + HOUR_MS
  const step = Math.ceil((end - (series[0]?.hour ?? 0)) / HOUR_MS / BARS) * HOUR_MS
  const start = end - BARS * step
  const byBar = Map.groupBy(series, ({ hour }) => Math.floor((hour - start) / step))
  const tokensOf = (bar: number, agentId?: string): number =>
    (byBar.get(bar) ?? []).reduce(
      (sum, point) => sum + (point.agentId === (agentId ?? point.agentId) ? point.tokens : 0),
      0,
    )
  const highest = Math.max(1, ...Array.from(byBar.keys(), (bar) => tokensOf(bar)))
  const peak = t(`Highest bar: ${counted(highest, 'token', 'Token')}`, `最高：${counted(highest, 'token', 'Token')}`)
  return (
    <div className="co-card">
      <p className="co-muted">{peak}</p>
      <div className="co-chart" role="img" aria-label={peak}>
        {Array.from({ length: BARS }, (_, bar) => (
          <div key={bar}>
            {agentIds.map((agentId, index) => (
              <div
                key={agentId}
                title={`${nameOf(agentId)} · ${formatTime(start + bar * step)} · ${counted(tokensOf(bar, agentId), 'token', 'Token')}`}
                style={{
                  height: `${(100 * tokensOf(bar, agentId)) / highest}%`,
                  background: COLOURS[index % COLOURS.length],
                }}
              />
            ))}
          </div>
        ))}
      </div>
      <div className="co-line co-muted">
        <span className="co-grow">{formatTime(start)}</span>
        {formatTime(end)}
      </div>
      <div className="co-line co-muted">
        {agentIds.map((agentId, index) => (
          <span key={agentId}>
            <i className="co-swatch" style={{ background: COLOURS[index % COLOURS.length] }} /> {nameOf(agentId)}
          </span>
        ))}
      </div>
    </div>
  )
}
