// A text cut into the pieces that are searched, each with the place by which it is cited.
import type { Part } from './reading.ts'

/** Joined, a document's passages give its text. */
export interface Passage {
  /** `lines 3-9`, `page 2`, `slide 2` or `sheet "Sales", rows 3-9`. */
  place: string
  text: string
}

const PASSAGE = piecesOf(1200)
/** A tool for text files cuts longer lines short. */
const LINE = piecesOf(1000)
const ROW = /^row (\d+): /gm

/** Whole lines where they fit, or else whole words or sentences. */
function piecesOf(length: number): RegExp {
  const some = `[^]{1,${length}}`
  return new RegExp(`${some}$|${some}\\n|${some}[\\s。]|${some}`, 'gu')
}

/** `text` has `\n` for its line ends. */
export function* passagesOfText(text: string, firstLine = 1): Generator<Passage> {
  let line = firstLine
  for (const [piece] of text.matchAll(PASSAGE)) {
    const first = line
    line += piece.split('\n').length - 1
    yield { place: `lines ${first}-${piece.endsWith('\n') ? line - 1 : line}`, text: piece }
  }
}

export function* passagesOfParts(parts: Part[]): Generator<Passage> {
  for (const { label, text } of parts) {
    const lines = `${text}\n`.replace(/^.{1001,}/gm, (line) => line.match(LINE)?.join('\n') ?? line)
    if (label === null) {
      yield* passagesOfText(lines)
      continue
    }
    let last: string | undefined
    for (const [piece] of `[${label}]\n${lines}`.matchAll(PASSAGE)) {
      const rows = label.startsWith('sheet') ? rowsIn(piece) : []
      const first = piece.startsWith('row ') ? rows[0] : (last ?? rows[0])
      last = rows.at(-1) ?? last
      yield { place: first ? `${label}, rows ${first}-${last}` : label, text: piece }
    }
  }
}

function rowsIn(text: string): string[] {
  return Array.from(text.matchAll(ROW), ([, row = '']) => row)
}

/** The place of one line of a passage, where that can be named more closely than the passage. */
export function placeOfRow({ place }: Passage, line: string): string | undefined {
  const [row] = rowsIn(line)
  return row && place.startsWith('sheet') ? place.replace(/rows \d+-\d+$/, `row ${row}`) : undefined
}

/** The first line or row of a place that counts in those. */
export function startOf(place: string): number {
  return parse(place).from
}

export function overlaps(one: string, other: string): boolean {
  const [a, b] = [parse(one), parse(other)]
  return a.part === b.part && a.from <= b.to && b.from <= a.to
}

function parse(place: string): { part: string; from: number; to: number } {
  const [, part = place, from, to = from] = /^(.*?)(?:, rows?|^lines?) (\d+)(?:-(\d+))?$/s.exec(place) ?? []
  return { part, from: Number(from ?? 0), to: Number(to ?? Infinity) }
}
