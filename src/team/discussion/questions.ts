import type { Author, Prompt, PromptAnswer, Question } from '../../contract/groups.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import { quoteOf } from '../../text/quote.ts'
import { promptNeeds } from '../dispatch/holds.ts'
import { dispatches } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { postMessage } from '../groups/messages.ts'

/**
 * Gives the step that keeps a member's questions and their answers in its group's chat, once they are answered.
 * Both belong to the run that asked, so its session isn't told them again.
 */
export function keepingInChat(team: Team, prompt: Prompt, answer: PromptAnswer, answerer: Author): () => void {
  const asking = dispatches.find(team, promptNeeds(team).find(({ id }) => id === prompt.id)?.dispatchId ?? null)
  return () => {
    if (!asking || prompt.kind !== 'question' || !('answers' in answer)) return
    const { id: dispatchId, groupId, workId, agentId } = asking
    for (const question of prompt.questions.filter(({ consent }) => !consent)) {
      const { selected = [], custom = '' } = answer.answers.find(({ id }) => id === question.id) ?? {}
      const author: Author = { kind: 'agent', agentId }
      const asked = postMessage(team, {
        groupId,
        workId,
        dispatchId,
        author,
        about: { kind: 'question' },
        text: textOf(question),
      })
      const text = [...selected, custom.trim()].filter(Boolean).join('\n')
      if (text)
        postMessage(team, {
          groupId,
          workId,
          dispatchId,
          author: answerer,
          text,
          replyTo: quoteOf({ ...asked, text: question.question }),
        })
    }
  }
}

function textOf({ question, detail, options = [] }: Question): string {
  return paragraphs([question, detail, options.map(({ label }) => `- ${label}`).join('\n')])
}
