import type { ReactNode } from 'react'
import type { Work } from '../../contract/work.ts'
import { LinkedMarkdown } from '../files/links.tsx'
import { useFeed } from '../group/feed.ts'
import { formatTime, t } from '../language.ts'
import { Who } from '../ui/avatar.tsx'
import { isLive } from '../work/actions.tsx'
import { QuotedLines } from './quoted-lines.tsx'

/** The latest round of comments, and each member's last word since. */
export function SentComments({ work }: { work: Work }): ReactNode {
  const { id: workId, groupId, applied } = work
  const messages = useFeed({ groupId, workId }).data?.messages ?? []
  const sent = messages.findLast(({ about }) => about?.kind === 'comments')
  if (!sent) return null
  const answers = new Map(
    messages.flatMap(({ id, author, about, text }) =>
      id > sent.id && author.kind === 'agent' && about?.kind !== 'narration' ? [[author.agentId, text] as const] : [],
    ),
  )
  const title = t('Your last comments', '你上一轮的评论')
  return (
    <details key={sent.id} className="co-sent-comments" open={!applied}>
      <summary className="co-summary">
        <b>{title}</b>
        <time className="co-muted">{formatTime(sent.createdAt)}</time>
      </summary>
      <div role="region" aria-label={title} tabIndex={0}>
        <p className="co-text">
          <QuotedLines text={sent.text} />
        </p>
        <div className="co-stack">
          {Array.from(answers, ([agentId, text]) => (
            <div key={agentId}>
              <Who agentId={agentId} />
              <LinkedMarkdown scope={{ groupId, workId, agentId }} text={text} />
            </div>
          ))}
          {answers.size === 0 && (
            <p className="co-muted">
              {isLive(work) ? t('No answer yet.', '还没有回复。') : t('Nobody answered.', '没有人回复。')}
            </p>
          )}
        </div>
      </div>
    </details>
  )
}
