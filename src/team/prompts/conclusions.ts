import type { Conclusion } from '../../contract/progress.ts'
import { clip } from '../../text/clip.ts'
import { conclusionText } from '../../text/conclusion.ts'
import { mentionOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'
import { quote } from './quote.ts'

export function quoteConclusion(team: Context, { agentId, body }: Conclusion, length: number): string {
  const cited = [...body.messageIds, ...body.taskIds].slice(0, 20)
  const heading = `Summary by ${mentionOf(team, agentId)}${cited.length > 0 ? `, citing ${cited.join(', ')}` : ''}`
  return `${heading}:\n${clip(quote(conclusionText(body).en), length)}`
}
