// An approval or a question, as a notification tells of it.
import type { Need, Prompt } from '../../contract/groups.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { shortened } from '../../text/clip.ts'
import { agentOf } from '../agents/store.ts'
import type { Context } from '../base/context.ts'

/** So that a notifier has room for the step to take. */
const QUOTED_CHARACTERS = 500

/** Plugins and outside services read this. So it holds no command, which may hold a secret, and no words of a private chat. */
export function describePrompt(team: Context, { groupId, agentIds: [agentId] }: Need, prompt: Prompt): Phrase {
  const name = agentId === undefined ? null : agentOf(team, agentId).name
  const who = name === null ? say('An agent', '有 Agent ') : say(name, `${name} `)
  const [en, zh] = groupId === null ? [] : [wordsOf(prompt, 'en'), wordsOf(prompt, 'zh')]
  const quoted = say(en ? `: ${en}` : '.', zh ? `：${zh}` : '。')
  if (prompt.kind === 'question') {
    return say(
      `${who.en} has a question${quoted.en}\nAnswer it in Cohort.`,
      `${who.zh}有问题要问你${quoted.zh}\n请在 Cohort 中回答。`,
    )
  }
  return say(
    `${who.en} wants approval to use ${prompt.tool}${quoted.en}\nSee the call in Cohort, and allow or deny it.`,
    `${who.zh}请求批准使用 ${prompt.tool}${quoted.zh}\n请在 Cohort 中查看该调用，然后允许或拒绝。`,
  )
}

function wordsOf(prompt: Prompt, language: keyof Phrase): string {
  const words =
    prompt.kind === 'approval'
      ? prompt.reason
      : prompt.questions.map(({ question, consent }) => consent?.question[language] ?? question).join('\n')
  return shortened(words, QUOTED_CHARACTERS)
}
