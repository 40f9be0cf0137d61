// Asking the person at the terminal.
import { createInterface } from 'node:readline'
import type { Hindrance } from '../../contract/changes.ts'
import { CohortError } from '../../contract/errors.ts'
import type { Need } from '../../contract/groups.ts'
import type { NameOf } from './naming.ts'
import { choiceCalled, choicesOf, needLines, questionsOf, readReply, usageOf } from './needs.ts'
import { note, oneLine, remark, showProgress, styled, table, type Line } from './output.ts'
import { showDiff } from './review.ts'
import type { Session } from './session.ts'
import { nextSteps, rebaseStep } from './work-lines.ts'

/** Empty if the person gives no answer: by Enter alone, Ctrl-C or Ctrl-D. */
export function askLine(question: string, signal: AbortSignal): Promise<string> {
  showProgress('')
  const reader = createInterface({ input: process.stdin, output: process.stderr, signal })
  return new Promise((resolve) => {
    let answer: string | undefined
    reader.once('SIGINT', () => reader.close())
    reader.once('close', () => {
      if (answer === undefined) note('')
      resolve(answer?.trim() ?? '')
    })
    reader.question(`${oneLine(question)} `, (typed) => {
      answer = typed
      reader.close()
    })
  })
}

export function canReplyTo(need: Need): boolean {
  return questionsOf(need).length + choicesOf(need).length > 0
}

/** Shows a need and takes its reply. False if the person leaves it for later. */
export async function askInPlace(session: Session, need: Need, nameOf: NameOf, signal: AbortSignal): Promise<boolean> {
  const [questions, choices] = [questionsOf(need), choicesOf(need)]
  const diffOf = need.kind === 'acceptance' ? need.workId : undefined
  const offered = [...choices, ...(diffOf ? [{ word: 'diff', does: 'read the changes' }] : [])]
  const menu = [...offered, { word: 'Enter', does: 'leave it for later' }]
  note(
    '',
    ...needLines(need, nameOf),
    ...(choices.length > 0
      ? table(menu.map(({ word, does }) => [styled('cyan', `  ${word}`), styled('dim', does)]))
      : []),
  )
  for (;;) {
    const words: string[] = []
    for (const label of questions.length > 1 ? questions.map(({ question }) => `${question} ›`) : ['›']) {
      words.push(await askLine(label, signal))
      if (words.includes('')) return false
    }
    const [first = ''] = words
    if (diffOf && 'diff'.startsWith(first)) {
      await showDiff(session, diffOf)
      continue
    }
    const takes = choiceCalled(choices, first)?.takes
    if (takes) words.push(await askLine(`Say ${takes} ›`, signal))
    try {
      await reply(session, need, words)
      note('')
      return true
    } catch (error) {
      if (!(error instanceof CohortError) || error.code !== 'invalid-input') throw error
      note([styled('red', `  ${error.message}`)])
    }
  }
}

export async function reply({ remote }: Session, need: Need, words: string[]): Promise<void> {
  const send = readReply(need, words)
  if (need.workId) await remote.call('work.attend', { workId: need.workId })
  await send(remote.call)
}

/** A need with the commands that resolve it. `name` is what to call it by. */
export function needWithReplies(need: Need, name: string, nameOf: NameOf, hindrance?: Hindrance | null): Line[] {
  const answers = questionsOf(need).map(() => '"<answer>"')
  const replies = choicesOf(need).map((choice): [string, string] => [`answer ${name} ${usageOf(choice)}`, choice.does])
  if (answers.length > 0) replies.push([`answer ${name} ${answers.join(' ')}`, ''])
  const workName = (name === need.id && need.workId) || name
  if (need.kind === 'acceptance') replies.unshift([`diff ${workName}`, 'read the changes'])
  if (hindrance?.canReopen) replies.push(rebaseStep(workName))
  const remarks = hindrance ? [['  ', remark(hindrance.text)]] : []
  return [...needLines(need, nameOf), ...remarks, ...nextSteps(replies)]
}
