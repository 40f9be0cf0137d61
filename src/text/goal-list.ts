// Goals as people write them down: one a line, or a list.
const MARKER =
  /^(?:[-*+](?:\s+|$)|[•·]\s*|\(?\d{1,3}[.)](?:\s+|$|(?=\p{Script=Han}))|（?\d{1,3}[、．）]\s*)(?:\[([ xX])\]\s*)?/u
const DECORATION = /^(?:#{1,6}(?:\s|$)|(?:[-*_=]\s*){3,}$|<!--.*-->$)/
const FENCE = /^\s*(?:```|~~~)/

export interface GoalList {
  goals: string[]
  /** Lines that are no goals: what stands above a list, and items that are ticked off. */
  leftOut: string[]
  /** The first line among a list's items that is none of them, and so may be a goal or part of one. */
  stray?: { line: number; head: string }
}

export function listGoals(text: string): GoalList {
  const entries = entriesOf(text)
  const first = entries.findIndex(({ head }) => MARKER.test(head))
  const stray = first < 0 ? undefined : entries.slice(first).find(({ head }) => !MARKER.test(head))
  const list: GoalList = { goals: [], leftOut: [], ...(stray && { stray }) }
  for (const [index, { head, rest }] of entries.entries()) {
    const [marker = '', tick = ' '] = MARKER.exec(head) ?? []
    const goal = [head.slice(marker.length), ...dedented(rest)].join('\n').trim()
    if (goal) list[index < first || tick !== ' ' ? 'leftOut' : 'goals'].push(goal)
  }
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
