// What Cohort adds to DSH's own conversation.
import type { ReactNode } from 'react'
import { useAgents, useRead } from '../api/queries.ts'
import { inLanguage } from '../language.ts'
import { waitText } from '../words.ts'

export function SessionNotice({ sessionId }: { sessionId: string }): ReactNode {
  const { refusal, wait } = useRead('session.describe', { sessionId }).data ?? {}
  const { nameOf } = useAgents()
  return (
    (refusal ?? wait) && (
      <p className="co-banner co-column" data-tone={refusal ? 'warn' : 'plain'} role="status">
        {refusal ? inLanguage(refusal) : waitText(wait ?? null, nameOf)}
      </p>
    )
  )
}
