import { say, type Phrase } from '../contract/phrase.ts'
import type { Conclusion } from '../contract/progress.ts'

const HEADINGS = [
  ['conclusions', say('Conclusions', '结论')],
  ['disagreements', say('Disagreements', '分歧')],
  ['unverified', say('Unverified', '未验证')],
  ['nextSteps', say('Next steps', '下一步')],
] as const

export function pointsOf(body: Conclusion['body']): string[] {
  return HEADINGS.flatMap(([part]) => body[part])
}

/** As Markdown, for the chat, its card and the models alike. */
export function conclusionText(body: Conclusion['body']): Phrase {
  const written = (language: keyof Phrase): string =>
    HEADINGS.filter(([part]) => body[part].length > 0)
      .map(([part, heading]) => {
        const points = body[part].map((point) => `- ${point.replaceAll('\n', '\n  ')}`)
        return `**${heading[language]}**\n\n${points.join('\n')}`
      })
      .join('\n\n')
  return say(written('en'), written('zh'))
}
