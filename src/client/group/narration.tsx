import type { ReactNode } from 'react'
import { plainText } from '../../text/markdown.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'

/** What a member remarked between its tool calls, folded to one line. */
export function Narration({ agentId, text }: { agentId: string; text: string }): ReactNode {
  const name = useAgents().nameOf(agentId)
  return (
    <details className="co-narration co-muted">
      <summary className="co-summary">
        <span className="co-grow co-clip">
          {t(`${name}, along the way`, `${name} 的过程说明`)}
          <span className="co-narration-glimpse"> · {plainText(text.split('\n', 1).join(''))}</span>
        </span>
      </summary>
      <div className="co-text">{text}</div>
    </details>
  )
}
