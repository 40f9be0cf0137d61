// A work's report and evidence, as a pull request's description.
import { say, type Phrase } from '../../contract/phrase.ts'
import { VERDICT_NAMES } from '../../contract/proof.ts'
import { headline } from '../../text/clip.ts'
import { paragraphs } from '../../text/paragraphs.ts'
import type { Team } from '../dispatch/team.ts'
import { oneLine } from '../prompts/quote.ts'
import { draftOf } from './commit.ts'
import { checkPassed } from './rules/evidence.ts'
import { judge } from './rules/verdict-words.ts'
import { isPlanned, type Assignment } from './rules/work.ts'
import { assignmentsOf, type WorkRow } from './store.ts'

const SUMMARY_LENGTH = 300

export function describeForPullRequest(team: Team, work: WorkRow): { title: string; body: Phrase } {
  const { verdict, verdictNote } = judge(work)
  const assignments = assignmentsOf(team, work.id).filter(isPlanned)
  const inLanguage = (language: keyof Phrase): string => {
    const heading = (en: string, zh: string): string => `## ${say(en, zh)[language]}`
    return paragraphs([
      work.brief?.progress,
      heading('Goal', '目标'),
      work.goal,
      heading('Evidence', '证据'),
      [verdict && `**${VERDICT_NAMES[verdict][language]}**`, verdictNote?.[language]].filter(Boolean).join(' — '),
      assignments.flatMap((each) => linesOf(each).map((line) => line[language])).join('\n'),
    ])
  }
  return { title: draftOf(work).split('\n', 1)[0] ?? '', body: say(inLanguage('en'), inLanguage('zh')) }
}

function linesOf(assignment: Assignment): Phrase[] {
  const { key, result, check, review } = assignment
  const own = `- **${key}**: ${headline(oneLine(result?.summary ?? ''), SUMMARY_LENGTH)}`
  const reasons = headline(oneLine(review?.reasons ?? ''), SUMMARY_LENGTH)
  return [
    say(own, own),
    checkPassed(assignment) &&
      say(`  - Check passed: \`${oneLine(check ?? '')}\``, `  - 检查通过：\`${oneLine(check ?? '')}\``),
    review?.verdict === 'approve' &&
      say(`  - Approved by a reviewing agent: ${reasons}`, `  - 审查 Agent 已批准：${reasons}`),
  ].filter((line) => line !== false)
}
