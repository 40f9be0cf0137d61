// What Cohort adds to DSH's own conversation.
import type { ReactNode } from 'react'
import { explainFault } from '../../contract/faults.ts'
import { call } from '../api/call.ts'
import { useAgents, useRead } from '../api/queries.ts'
import { inLanguage, t } from '../language.ts'
import { Button } from '../ui/basics.tsx'
import { attempt } from '../ui/overlays.tsx'
import { waitText } from '../words.ts'

export function SessionNotice({ sessionId }: { sessionId: string }): ReactNode {
  const { chatId, refusal, wait, trouble, fault } = useRead('session.describe', { sessionId }).data ?? {}
  const { nameOf } = useAgents()
  const text = refusal ?? trouble ?? (fault && explainFault(fault, 'in-chat'))
  const canRetry = chatId && fault && !refusal
  return (
    (text ?? wait) && (
      <div className="co-banner co-column co-heading" data-tone={refusal || fault ? 'warn' : 'plain'} role="status">
        <p className="co-grow">{text ? inLanguage(text) : waitText(wait ?? null, nameOf)}</p>
        {canRetry && <Button onClick={() => attempt(call('chat.retry', { chatId }))}>{t('Retry', '重试')}</Button>}
      </div>
    )
  )
}
