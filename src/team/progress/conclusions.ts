import { refused } from '../../contract/errors.ts'
import type { Dispatch } from '../../contract/groups.ts'
import type { Conclusion } from '../../contract/progress.ts'
import { Table } from '../../store/table.ts'
import { conclusionText, pointsOf } from '../../text/conclusion.ts'
import type { Context } from '../base/context.ts'
import { messages, postMessage } from '../groups/messages.ts'
import { tasks } from './tasks.ts'

const conclusions = new Table<Conclusion>({
  name: 'conclusions',
  noun: 'conclusion',
  topic: 'progress',
  json: ['body'],
})

export function listConclusions(team: Context, groupId: string, limit: number): Conclusion[] {
  return conclusions.where(team, 'groupId = ? ORDER BY rowid DESC LIMIT ?', groupId, limit)
}

/** The chat gets it too, so that the human and the members see what came of the round. */
export function recordConclusion(
  team: Context,
  { id: dispatchId, groupId, workId, agentId }: Pick<Dispatch, 'id' | 'groupId' | 'workId' | 'agentId'>,
  body: Conclusion['body'],
): void {
  const foreign = [
    ...body.messageIds.filter((id) => messages.find(team, id)?.groupId !== groupId),
    ...body.taskIds.filter((id) => tasks.find(team, id)?.groupId !== groupId),
  ]
  if (foreign.length > 0)
    throw refused(
      `These are not this group's messages or tasks: ${foreign.join(', ')}. Cite only ids that you were shown.`,
    )
  if (pointsOf(body).length === 0) {
    throw refused('Give at least one of conclusions, disagreements, unverified and nextSteps.')
  }
  conclusions.insert(team, { id: team.newId('conclusion'), groupId, agentId, body, createdAt: team.clock.now() })
  const { en, zh } = conclusionText(body)
  postMessage(team, {
    groupId,
    workId,
    author: { kind: 'agent', agentId },
    text: en,
    textZh: zh,
    dispatchId,
    about: { kind: 'conclusion' },
  })
}
