// All that reaches the terminal passes through here, so that a model's text can't drive it.
import { stripVTControlCharacters, styleText } from 'node:util'
import truncate from 'cli-truncate'
import stringWidth from 'string-width'
import wrapAnsi from 'wrap-ansi'
import type { Phrase } from '../../contract/phrase.ts'

/** With the marks that reorder a line. */
const CONTROL = /(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu
const READABLE_COLUMNS = 100

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan'
export type Span = string | { text: string; style: Style }
/** Text is styled only as it is written, after it has been made harmless. */
export type Line = string | Span[]

export function styled(style: Style, text: string): Span {
  return { text, style }
}

export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROL, '')
}

/** For what the human approves, such as a command or a diff, where dropping a sequence could hide something. */
export function spelledOut(text: string): string {
  return text.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export function render(line: Line, stream: NodeJS.WriteStream): string {
  return [line]
    .flat()
    .map((span) => (typeof span === 'string' ? plain(span) : styleText(span.style, plain(span.text), { stream })))
    .join('')
}

function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  showProgress('')
  stream.write(lines.map((line) => `${render(line, stream)}\n`).join(''))
}

/** Prints `value` as JSON if that was asked for, and otherwise the lines. */
export function print(json: boolean | undefined, value: unknown, lines: () => Line[]): void {
  write(process.stdout, json ? [spelledOut(JSON.stringify(value))] : lines())
}

/** For the person, and not for a program that reads the output. */
export function note(...lines: Line[]): void {
  write(process.stderr, lines)
}

let isProgressShown = false

/** One line that says what is going on, on a terminal only. Whatever is written next takes its place. */
export function showProgress(text: string): void {
  const { stderr } = process
  if (!stderr.isTTY || (text === '' && !isProgressShown)) return
  isProgressShown = text !== ''
  stderr.cursorTo(0)
  stderr.write(render([styled('dim', truncate(oneLine(text), (stderr.columns || 80) - 1))], stderr))
  stderr.clearLine(1)
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim()
}

export function remark({ en }: Phrase): Span {
  return styled('yellow', oneLine(en))
}

/** Indents all but the first line, which follows `lead`. On a terminal, long lines break between words. */
export function hanging(text: string, lead = ''): string {
  const { isTTY, columns } = process.stdout
  const width = Math.max(20, Math.min(columns || 80, READABLE_COLUMNS) - 2)
  const whole = plain(lead + text)
  const lines = whole.split('\n').map((line) => {
    return isTTY && stringWidth(line) > width ? wrapAnsi(line, width, { hard: true }) : line
  })
  const wrapped = lines.join('\n').replaceAll('\n', '\n  ')
  return wrapped.startsWith(lead) ? wrapped.slice(lead.length) : text
}

/** Lines the columns up. On a terminal the last one is cut to fit. */
export function table(rows: Span[][]): Line[] {
  const textOf = (span: Span = ''): string => plain(typeof span === 'string' ? span : span.text).replace(/[\n\t]/g, ' ')
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => stringWidth(textOf(row[column])))))
  const { isTTY, columns } = process.stdout
  const room = Math.max(20, columns - 1 - widths.slice(0, -1).reduce((sum, width) => sum + (width && width + 2), 0))
  return rows.map((row) =>
    row.map((span, column) => {
      const [whole, width = 0] = [textOf(span), widths[column]]
      const padded = whole + ' '.repeat(width && width + 2 - stringWidth(whole))
      const text = column < row.length - 1 ? padded : isTTY ? truncate(whole, room) : whole
      return typeof span === 'string' ? text : styled(span.style, text)
    }),
  )
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}
