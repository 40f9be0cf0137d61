// Goals as people write them down: one a line, or a list.
import { readFile, stat } from 'node:fs/promises'
import { stripVTControlCharacters } from 'node:util'
import { invalid } from '../../contract/errors.ts'
import { BODY_BYTES_MAX } from '../../contract/fields.ts'
import { headline } from '../../text/clip.ts'
import { decodeText } from '../../text/decode.ts'
import { pathOf, textOf } from './arguments.ts'

const MARKER =
  /^(?:[-*+](?:\s+|$)|[•·]\s*|\(?\d{1,3}[.)](?:\s+|$|(?=\p{Script=Han}))|（?\d{1,3}[、．）]\s*)(?:\[([ xX])\]\s*)?/u
const DECORATION = /^(?:#{1,6}(?:\s|$)|(?:[-*_=]\s*){3,}$|<!--.*-->$)/
const FENCE = /^\s*(?:```|~~~)/
const NOT_PLAIN = /\.(?:csv|tsv|json|jsonl|rtf|docx?|xlsx?|pdf)$/i

export interface GoalList {
  goals: string[]
  /** Lines that are no goals: what stands above a list, and items that are ticked off. */
  leftOut: string[]
}

export async function readGoalFile(typed: string): Promise<GoalList> {
  if (typed === '-') return readGoals(await textOf(typed), 'Standard input')
  const path = pathOf(typed)
  if (NOT_PLAIN.test(path)) throw invalid(`Save "${path}" as plain text or Markdown, with one goal a line.`)
  if ((await stat(path)).size > BODY_BYTES_MAX) throw invalid(`"${path}" is over the limit of 4 MiB.`)
  return readGoals(decodeText(await readFile(path), path), `"${path}"`)
}

export function readGoals(text: string, name: string): GoalList {
  const entries = entriesOf(stripVTControlCharacters(text))
  const first = entries.findIndex(({ head }) => MARKER.test(head))
  const stray = first < 0 ? undefined : entries.slice(first).find(({ head }) => !MARKER.test(head))
  if (stray) {
    throw invalid(
      `${name} has a list, and line ${stray.line} is no item of it: "${headline(stray.head)}". Make it one, or indent it to add it to the goal above.`,
    )
  }
  const list: GoalList = { goals: [], leftOut: [] }
  for (const [index, { head, rest }] of entries.entries()) {
    const [marker = '', tick = ' '] = MARKER.exec(head) ?? []
    const goal = [head.slice(marker.length), ...dedented(rest)].join('\n').trim()
    if (goal) list[index < first || tick !== ' ' ? 'leftOut' : 'goals'].push(goal)
  }
  if (list.goals.length === 0) throw invalid(`${name} has no goal that is still to do.`)
  return list
}

/** Each line with what belongs under it: lines that are indented further, and fenced code. */
function entriesOf(text: string): { line: number; head: string; rest: string[] }[] {
  const entries: (ReturnType<typeof entriesOf>[number] & { indent: number })[] = []
  let isFenced = false
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [last, head] = [entries.at(-1), line.trim()]
    const isCode = isFenced || FENCE.test(line)
    if (FENCE.test(line)) isFenced = !isFenced
    // One space is a slip.
    const isUnder = last && (isCode || head === '' || indentOf(line) > last.indent + 1)
    if (isUnder) last.rest.push(line.trimEnd())
    else if (/^={3,}$/.test(head) && last?.line === index) entries.pop()
    else if (head && !isCode && !DECORATION.test(head))
      entries.push({ line: index + 1, head, rest: [], indent: indentOf(line) })
  }
  return entries
}

function indentOf(line: string): number {
  return (/^\s*/.exec(line)?.[0] ?? '').replace(/[\t\u3000]/g, '  ').length
}

function dedented(lines: string[]): string[] {
  const margin = lines.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity)
  return lines.map((line) => line.slice(margin))
}
