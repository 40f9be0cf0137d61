import type * as z from 'zod'
import { CohortError, invalid } from './errors.ts'
import { fieldLabel } from './labels.ts'
import { say, type Phrase } from './phrase.ts'
import { MISSING, plainProblem, problemOf } from './problems.ts'

const PROBLEMS_MAX = 8

/**
 * Validates `value`, or throws an error that names each field at fault. With a `subject`, such as a file, its author
 * knows the fields by their keys. Without one it may have come from a form, so a page gets the form's labels.
 */
export function parse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject?: string | Phrase,
): z.output<Schema> {
  const result = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? MISSING : plainProblem(issue).en),
  })
  if (result.success) return result.data
  const problems = result.error.issues
    .slice(0, PROBLEMS_MAX)
    .map((issue) => ({ ...problemOf(issue), message: issue.message, at: issue.path }))
  const keyed = (language: 'message' | 'zh'): string =>
    problems.map((problem) => [problem.at.join('.'), problem[language]].filter(Boolean).join(': ')).join('; ')
  if (subject !== undefined) {
    const { en, zh } = typeof subject === 'string' ? say(subject, subject) : subject
    throw invalid(`${en} is not valid. ${keyed('message')}`, `${zh} 有误。${keyed('zh')}`)
  }
  const labelled = problems.map(({ at, en, zh }) => say(`${fieldLabel(at).en} ${en}.`, `${fieldLabel(at).zh}${zh}。`))
  const all = (language: keyof Phrase): string[] => [...new Set(labelled.map((phrase) => phrase[language]))]
  throw new CohortError(
    'invalid-input',
    `The input is not valid. ${keyed('message')}`,
    all('zh').join(''),
    all('en').join(' '),
  )
}
