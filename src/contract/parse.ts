import type * as z from 'zod'
import { invalid } from './errors.ts'

/** Validates `value`, or throws an error that names each field at fault. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, subject: string): z.output<Schema> {
  const result = schema.safeParse(value, { error: ({ input }) => (input === undefined ? 'is missing' : undefined) })
  if (result.success) return result.data
  const problems = result.error.issues
    .slice(0, 8)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message))
    .join('; ')
  throw invalid(`${subject} is not valid. ${problems}`, `${subject} 无效。${problems}`)
}
