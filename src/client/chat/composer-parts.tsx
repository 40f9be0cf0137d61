// What Cohort adds to DSH's own conversation.
import { ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import { call } from '../api/call.ts'
import { useAgents, useRead, useTask } from '../api/queries.ts'
import { promptSession } from '../host/bridge.ts'
import { inLanguage, t } from '../language.ts'
import { stored } from '../stored.ts'
import { Avatar } from '../ui/avatar.tsx'
import { IconButton, Problem } from '../ui/basics.tsx'
import { isComposing } from '../ui/form.tsx'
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

/** One of DSH's commands is run, and gives its answer. Anything else, a skill too, goes to the model. */
async function sendFirst(sessionId: string, chatId: string | null, text: string): Promise<string | null> {
  const answer = chatId && text.trim().startsWith('/') ? (await call('chat.command', { chatId, text })).answer : null
  if (answer === null) await promptSession(sessionId, text)
  return answer
}

export function FirstMessage({ sessionId }: { sessionId: string }): ReactNode {
  const session = useRead('session.describe', { sessionId }).data
  const agent = useAgents().byId.get(session?.agentId ?? '')
  const draft = stored(`first.${sessionId}`, '')
  const text = draft.useValue()
  const sending = useTask(
    () => sendFirst(sessionId, session?.chatId ?? null, text),
    () => draft.set(''),
  )
  const ready = session !== undefined && text.trim() !== '' && !sending.isPending
  const label = t(`Message ${agent?.name ?? ''}`, `给 ${agent?.name ?? ''} 发消息`)
  return (
    <div className="co-first co-column">
      {agent && (
        <div className="co-first-agent">
          <Avatar agentId={agent.id} size={56} />
          <h1>{agent.name}</h1>
          <p className="co-muted co-clamp">{agent.role}</p>
        </div>
      )}
      <SessionNotice sessionId={sessionId} />
      <Problem error={sending.error} />
      {sending.data && (
        <p className="co-banner" data-tone="plain" role="status">
          {sending.data}
        </p>
      )}
      <div className="co-composer">
        <textarea
          autoFocus
          rows={2}
          aria-label={label}
          placeholder={label}
          value={text}
          onChange={(event) => draft.set(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return
            event.preventDefault()
            if (ready) sending.mutate(undefined)
          }}
        />
        <div className="co-line co-end">
          <IconButton
            className="co-send"
            icon={ArrowUp}
            label={t('Send', '发送')}
            disabled={!ready}
            onClick={() => sending.mutate(undefined)}
          />
        </div>
      </div>
    </div>
  )
}
