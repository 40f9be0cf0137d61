// What a schema finds wrong with a value, in plain words that follow the value's name.
import type * as z from 'zod'
import { say, type Phrase } from './phrase.ts'

const RULES = new Map<string, string>()

/** The message of a schema's own rule. A schema carries one string, so the Chinese is looked up by the English. */
export function rule(en: string, zh: string): string {
  RULES.set(en, zh)
  return en
}

export const NOT_EMPTY = rule('must not be empty', '不能为空')
export const MISSING = rule('is missing', '未填写')

const KINDS: Record<string, Phrase> = {
  string: say('must be text', '必须是文本'),
  number: say('must be a number', '必须是数字'),
  int: say('must be a whole number', '必须是整数'),
  boolean: say('must be true or false', '必须是“是”或“否”'),
  array: say('must be a list', '必须是列表'),
  object: say('must be a set of named values', '必须是一组带名称的值'),
}
const WRONG_FORM = say('is not in the right form', '格式不正确')

type Issue = z.core.$ZodIssue | z.core.$ZodRawIssue

/** For a rule without a message of its own. */
export function plainProblem(issue: Issue): Phrase {
  switch (issue.code) {
    case 'invalid_type':
      return KINDS[issue.expected] ?? WRONG_FORM
    case 'too_small':
      if (issue.minimum === 1 && issue.origin !== 'number') return say(NOT_EMPTY, '不能为空')
      return bound(issue.inclusive ? say('at least', '不能小于') : say('more than', '必须大于'), issue.minimum, issue)
    case 'too_big':
      return bound(issue.inclusive ? say('at most', '不能超过') : say('less than', '必须小于'), issue.maximum, issue)
    case 'invalid_value':
      return oneOf(issue.values)
    case 'invalid_union':
      return 'options' in issue && Array.isArray(issue.options) ? oneOf(issue.options) : WRONG_FORM
    case 'unrecognized_keys': {
      const keys = issue.keys.slice(0, 8).map((key) => `"${key.slice(0, 80)}"`)
      return say(`has no place for ${keys.join(', ')}`, `不支持 ${keys.join('、')}`)
    }
    default:
      return WRONG_FORM
  }
}

/** A message that isn't a `rule` was written for programs, and a person gets the plain one. */
export function problemOf(issue: z.core.$ZodIssue): Phrase {
  const zh = RULES.get(issue.message)
  return zh === undefined ? plainProblem(issue) : say(issue.message, zh)
}

function bound({ en, zh }: Phrase, limit: number | bigint, { origin }: { origin: string }): Phrase {
  const number = limit.toLocaleString('en')
  if (origin === 'string') return say(`must have ${en} ${number} characters`, `${zh} ${number} 个字符`)
  if (origin === 'array') return say(`must have ${en} ${number} entries`, `${zh} ${number} 项`)
  return say(`must be ${en} ${number}`, `${zh} ${number}`)
}

function oneOf(values: readonly unknown[]): Phrase {
  return say(`must be one of: ${values.join(', ')}`, `必须是以下之一：${values.join('、')}`)
}
