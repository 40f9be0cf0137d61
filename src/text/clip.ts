import { withTitles } from './references.ts'

/** At most `length` characters of `text`, saying how much was left out. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text
  return `${shortened(text, length)} [cut: ${text.length - length} more characters]`
}

/** As `clip`, for people, who need no count. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text
}

/** The end of `text`, where a command's verdict usually is. */
export function clipStart(text: string, length: number): string {
  if (text.length <= length) return text
  return `[cut: ${text.length - length} earlier characters] …${text.slice(-length).toWellFormed()}`
}

/** The start and the end of `text`. A command's first failure is at the one, and its verdict at the other. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text
  const half = Math.floor(length / 2)
  const start = text.slice(0, half).toWellFormed()
  // The rest of a short line would read as a line of its own.
  const end = text
    .slice(-half - 1)
    .replace(/^(?:[^\n]{0,120}\n(?=.)|.)/s, '')
    .toWellFormed()
  return `${start}\n… [cut: ${text.length - half - end.length} characters] …\n${end}`
}

/** The first of `names`, with a count of the rest that reads the same in every language. */
export function listed(names: string[], most = 20): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` (+${names.length - most})` : '')
}

/** The first line of `text`, short enough for a title. */
export function headline(text: string, length = 60): string {
  const characters = Array.from(
    withTitles(text)
      .trim()
      .slice(0, length * 2 + 2)
      .split('\n', 1)[0]
      ?.trim() ?? '',
  )
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('')
}
