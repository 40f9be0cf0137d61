import { useEffect, useState, type ReactNode } from 'react'
import type { WorkSummary } from '../../contract/work.ts'
import { t } from '../language.ts'

/** In its two largest units. */
function formatElapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit)) as [
    number,
    number,
    number,
  ]
  if (days > 0) return t(`${days}d ${hours % 24}h`, `${days} 天 ${hours % 24} 小时`)
  if (hours > 0) return t(`${hours}h ${minutes % 60}m`, `${hours} 小时 ${minutes % 60} 分`)
  if (minutes > 0) return t(`${minutes}m ${seconds % 60}s`, `${minutes} 分 ${seconds % 60} 秒`)
  return t(`${seconds}s`, `${seconds} 秒`)
}

/** It counts on until the work ends. */
export function Elapsed({
  work: { startedAt, endedAt },
}: {
  work: Pick<WorkSummary, 'startedAt' | 'endedAt'>
}): ReactNode {
  const [now, setNow] = useState(Date.now)
  const isGoing = startedAt !== null && endedAt === null
  useEffect(() => {
    const timer = isGoing ? setInterval(() => setNow(Date.now()), 1000) : undefined
    return () => clearInterval(timer)
  }, [isGoing])
  return startedAt === null ? null : formatElapsed((endedAt ?? now) - startedAt)
}
