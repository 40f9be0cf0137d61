// Two versions of a text as the rows to show, with what lies between them folded.
import { diffLines } from 'diff'
import type { ChangeData, HunkData, HunkTokens } from 'react-diff-view'
import { colour } from './colours.ts'

const CONTEXT_LINES = 3
/** A fold takes a row itself, so it never stands for fewer lines than this. */
const FOLD_LINES_MIN = 4
const LINES_AROUND_FOCUS = 60
const LINE_CHARACTERS_MAX = 2000
const COMPARE_MS_MAX = 3000

/** Rows from the first up to the second, counted from 0 over both sides together. */
export type Rows = [from: number, to: number]

export interface Wanted {
  path: string
  before: string
  after: string
  /** Shows a text as it is, around this line, in place of what differs. */
  focus?: number
  unfolded: Rows[]
  /** Not counting what the reader has unfolded. */
  rowsMax: number
}

export interface Layout {
  pieces: ({ hunk: HunkData } | { fold: Rows })[]
  /** Only for the rows that show. */
  tokens: HunkTokens | null
  /** How many rows are beyond `rowsMax`. */
  leftOut: number
}

export function layOut({ path, before, after, focus, unfolded, rowsMax }: Wanted): Layout {
  const rows = rowsOf(before, after)
  const wanted = rows.flatMap((_, index) => {
    const near = rows.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1)
    const isWanted =
      focus === undefined ? near.some(({ type }) => type !== 'normal') : index >= focus - LINES_AROUND_FOCUS
    return isWanted ? index : []
  })
  const end = wanted[rowsMax] ?? rows.length
  const shown = rows.slice(0, end).map(() => false)
  for (const index of wanted.slice(0, rowsMax)) shown[index] = true
  for (const [from, to] of unfolded) shown.fill(true, from, to)
  for (const [from, to] of runsOf(shown)) if (to - from < FOLD_LINES_MIN) shown.fill(true, from, to)

  const pieces = runsOf(shown).map((run) => (shown[run[0]] ? { hunk: hunkOf(rows.slice(...run)) } : { fold: run }))
  const visible = rows.filter((_, index) => shown[index])
  return { pieces, tokens: colour(path, hunkOf(rows), visible), leftOut: Math.max(0, wanted.length - rowsMax) }
}

function rowsOf(before: string, after: string): ChangeData[] {
  const parts = diffLines(before, after, { timeout: COMPARE_MS_MAX }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ]
  let [oldLine, newLine] = [0, 0]
  return parts.flatMap(({ value, added, removed }) =>
    linesOf(value).map((content): ChangeData => {
      if (added) return { type: 'insert', isInsert: true, content, lineNumber: ++newLine }
      if (removed) return { type: 'delete', isDelete: true, content, lineNumber: ++oldLine }
      return { type: 'normal', isNormal: true, content, oldLineNumber: ++oldLine, newLineNumber: ++newLine }
    }),
  )
}

function linesOf(text: string): string[] {
  if (text === '') return []
  return text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => {
      const rest = line.length - LINE_CHARACTERS_MAX
      return rest > 0 ? `${line.slice(0, LINE_CHARACTERS_MAX).toWellFormed()} … (+${rest})` : line
    })
}

/** The stretches of equal values. */
function runsOf(values: boolean[]): Rows[] {
  const starts = values.flatMap((value, index) => (value === values[index - 1] ? [] : index))
  return starts.map((start, index) => [start, starts[index + 1] ?? values.length])
}

/** The view draws a hunk from its rows alone. */
function hunkOf(changes: ChangeData[]): HunkData {
  return { content: '', oldStart: 1, newStart: 1, oldLines: 0, newLines: 0, changes }
}
