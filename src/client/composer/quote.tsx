import { Reply } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Quote } from '../../contract/groups.ts'
import { useAgents } from '../api/queries.ts'
import { t } from '../language.ts'

export function QuoteLine({ quote: { author, excerpt } }: { quote: Quote }): ReactNode {
  const { nameOf } = useAgents()
  const name = { human: t('You', '你'), system: 'Cohort', agent: 'agentId' in author && nameOf(author.agentId) }[
    author.kind
  ]
  return (
    <>
      <Reply size={14} />
      <span className="co-grow co-clip">{t(`${name}: ${excerpt}`, `${name}：${excerpt}`)}</span>
    </>
  )
}
