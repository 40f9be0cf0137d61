// A file of goals. What is unclear in it is refused, since nobody sees the goals before they start.
import { readFile, stat } from 'node:fs/promises'
import { stripVTControlCharacters } from 'node:util'
import { invalid } from '../../contract/errors.ts'
import { BODY_BYTES_MAX } from '../../contract/fields.ts'
import { headline } from '../../text/clip.ts'
import { decodeText } from '../../text/decode.ts'
import { listGoals, type GoalList } from '../../text/goal-list.ts'
import { pathOf, textOf } from './arguments.ts'

const NOT_PLAIN = /\.(?:csv|tsv|json|jsonl|rtf|docx?|xlsx?|pdf)$/i

export async function readGoalFile(typed: string): Promise<GoalList> {
  if (typed === '-') return readGoals(await textOf(typed), 'Standard input')
  const path = pathOf(typed)
  if (NOT_PLAIN.test(path)) throw invalid(`Save "${path}" as plain text or Markdown, with one goal a line.`)
  if ((await stat(path)).size > BODY_BYTES_MAX) throw invalid(`"${path}" is over the limit of 4 MiB.`)
  return readGoals(decodeText(await readFile(path), path), `"${path}"`)
}

export function readGoals(text: string, name: string): GoalList {
  const { stray, ...list } = listGoals(stripVTControlCharacters(text))
  if (stray) {
    throw invalid(
      `${name} has a list, and line ${stray.line} is no item of it: "${headline(stray.head)}". Make it one, or indent it to add it to the goal above.`,
    )
  }
  if (list.goals.length === 0) throw invalid(`${name} has no goal that is still to do.`)
  return list
}
