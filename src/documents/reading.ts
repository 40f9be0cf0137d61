// What every reader gives, and the words that they share.
import { CohortError, invalid, messageOf } from '../contract/errors.ts'
import { say, type Phrase } from '../contract/phrase.ts'

/** A page, slide or sheet. A document that has none is one part with no label. */
export interface Part {
  label: string | null
  text: string
}

export interface Reading {
  parts: Part[]
  /** What the file holds that is not in the text. */
  warning: Phrase | null
}

const RANGES_MAX = 40

export function damaged(name: string, error: unknown): CohortError {
  return invalid(
    `"${name}" is damaged, and can't be read: ${messageOf(error)}`,
    `“${name}”已损坏，无法读取：${messageOf(error)}`,
  )
}

export function locked(name: string): CohortError {
  return invalid(
    `"${name}" is locked with a password. Save a copy without one.`,
    `“${name}”有密码，请另存一份不带密码的副本。`,
  )
}

export function overLimit(name: string, { en, zh }: Phrase): CohortError {
  return new CohortError(
    'too-large',
    `"${name}" is over the limit of ${en}. Split it into smaller files.`,
    `“${name}”超过上限（${zh}），请拆分为较小的文件。`,
  )
}

/** Ascending numbers as `2, 5-7`. */
export function ranges(numbers: number[]): string {
  const all = new Set(numbers)
  const ends = numbers.filter((number) => !all.has(number + 1))
  const runs = numbers
    .filter((number) => !all.has(number - 1))
    .map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`))
  return runs.slice(0, RANGES_MAX).join(', ') + (runs.length > RANGES_MAX ? ', …' : '')
}

export function joinWarnings(warnings: (Phrase | false)[]): Phrase | null {
  const given = warnings.filter((warning) => warning !== false)
  return given.length === 0 ? null : say(given.map(({ en }) => en).join(' '), given.map(({ zh }) => zh).join(''))
}
