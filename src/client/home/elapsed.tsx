import { useEffect, useState, type ReactNode } from 'react'
import type { WorkSummary } from '../../contract/work.ts'
import { durationPhrase } from '../../text/duration.ts'
import { inLanguage } from '../language.ts'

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
  return startedAt === null ? null : inLanguage(durationPhrase((endedAt ?? now) - startedAt))
}
