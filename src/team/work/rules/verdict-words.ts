// A verdict as the human reads it, in the chat, a list or a notification.
import { say, type Phrase } from '../../../contract/phrase.ts'
import type { NamedRun } from '../../../contract/checks.ts'
import {
  AWAITS_ACCEPTANCE,
  failuresOf,
  passes,
  VERDICT_NAMES,
  type Judged,
  type Proof,
} from '../../../contract/proof.ts'
import { headline } from '../../../text/clip.ts'
import { checksOf, findingOf, readProof, verdictOf, type Provable } from './verdict.ts'
import type { Effect, Work } from './work.ts'

const NAMES_SHOWN = 5
const NOT_SHOWN = say('No test shows this change.', '没有测试能体现这项改动。')

export function judge(work: Provable & Pick<Work, 'status'>): Judged {
  const hasEnded = work.status === 'completed' || work.status === 'awaiting-acceptance'
  return { verdict: verdictOf(work), verdictNote: hasEnded ? noteOn(work) : null }
}

export function caveatOf(work: Provable & Pick<Work, 'status'>): Phrase | null {
  const caveats = verdictOf(work) === 'verified' && work.proof ? caveatsOn(work.proof) : []
  return caveats.length > 0 ? joined(caveats) : null
}

function caveatsOn({ protectedEdits, startCode }: Proof): Phrase[] {
  const edits = protectedEdits.filter(({ change }) => change !== 'added').map(({ path }) => path)
  const edited = listed('Protected files edited', '改动了受保护的文件', edits)
  return [edited ?? [], passes(startCode) ? NOT_SHOWN : []].flat()
}

/** What tells the human that a work has completed, or waits to be accepted. */
export function announceEnd(work: Work): Effect[] {
  const [verdict, goal] = [verdictOf(work), headline(work.goal)]
  const name = verdict && VERDICT_NAMES[verdict]
  const finding = joined([name && say(`${name.en}.`, `${name.zh}。`), noteOn(work)])
  const [kind, notice, title] =
    work.status === 'completed'
      ? (['completed', say('The work is completed.', '事项已完成。'), say('Completed', '已完成')] as const)
      : (['acceptance', AWAITS_ACCEPTANCE, say('Awaiting your acceptance', '等待验收')] as const)
  return [
    {
      type: 'notice',
      text: joined([notice, finding]),
      ...(findingOf(work) === 'failed' && { tone: 'error' }),
      ...(verdict && { about: { kind: 'verdict', workId: work.id, verdict } }),
    },
    {
      type: 'notification',
      kind,
      text: say(`${title.en}: ${goal}\n${finding.en}`, `${title.zh}：${goal}\n${finding.zh}`),
    },
  ]
}

export function askForAcceptance(work: Work): Phrase {
  return joined([AWAITS_ACCEPTANCE, noteOn(work)])
}

function noteOn(work: Provable): Phrase {
  if (checksOf(work).length === 0) return say('The project has no check.', '项目没有设置检查。')
  if (work.proof && findingOf(work) !== 'outdated') return describeProof(work.proof)
  return say('The result has changed since the checks ran.', '检查之后结果有改动。')
}

export function describeProof(proof: Proof): Phrase {
  const { obstacle, result, knownTests, startCode, protectedEdits, protectedEditCount, addedDependencies } = proof
  switch (obstacle?.kind) {
    case 'no-change':
      return say('Nothing was changed.', '没有任何改动。')
    case 'cancelled':
      return say('The checks were cancelled.', '检查已被取消。')
    case 'no-copy':
      return joined([say('No fresh copy could be made.', '无法创建全新副本。'), obstacle.reason])
  }
  const failed = result ? failuresOf(result) : []
  if (readProof(proof) === 'failed') {
    const before = startCode ? failuresOf(startCode).map(({ command }) => command) : []
    const isOld = failed.every(({ command }) => before.includes(command))
    return joined([
      listed('Failed', '未通过', commandsOf(failed)),
      isOld && say('The code as it was at the start fails too.', '开始时的代码同样未通过。'),
    ])
  }
  const edits = protectedEdits.map(({ path }) => path)
  const doubt = listed('But only with its own edits to', '但依赖于它对这些文件的改动', edits, protectedEditCount)
  return joined([
    listed('Passed', '已通过', commandsOf(result?.checks ?? [])),
    ...(passes(knownTests) ? caveatsOn(proof) : [doubt, passes(startCode) && NOT_SHOWN]),
    listed('Added dependencies', '新增依赖', addedDependencies),
  ])
}

function commandsOf(runs: NamedRun[]): string[] {
  return runs.map(({ command }) => headline(command))
}

function listed(label: string, labelZh: string, names: string[], count = names.length): Phrase | null {
  if (names.length === 0) return null
  const shown = names.slice(0, NAMES_SHOWN)
  const more = count - shown.length
  const [en, zh] =
    more > 0 ? [` and ${more} more.`, ` 等 ${count} 项。`] : shown.at(-1)?.endsWith('…') ? ['', '。'] : ['.', '。']
  return say(`${label}: ${shown.join(', ')}${en}`, `${labelZh}：${shown.join('、')}${zh}`)
}

function joined(sentences: (Phrase | null | false)[]): Phrase {
  const said = sentences.filter((each) => each !== null && each !== false)
  return say(said.map(({ en }) => en).join(' '), said.map(({ zh }) => zh).join(''))
}
