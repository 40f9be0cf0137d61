import { stripVTControlCharacters } from 'node:util'

/** A model's text must not be able to drive the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, '')
}

/** Prints `value` as JSON if that was asked for, and otherwise the lines. */
export function print(json: boolean | undefined, value: unknown, lines: () => string[]): void {
  process.stdout.write(
    json
      ? `${JSON.stringify(value)}\n`
      : lines()
          .map((line) => `${plain(line)}\n`)
          .join(''),
  )
}

/** One line that says what is going on, on a terminal only. */
export function showProgress(text: string): void {
  const { stderr } = process
  if (!stderr.isTTY) return
  stderr.cursorTo(0)
  stderr.clearLine(0)
  stderr.write(plain(text).slice(0, Math.floor(stderr.columns / 2) || 40))
}
