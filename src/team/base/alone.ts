import { CohortError, isStorageFull } from '../../contract/errors.ts'
import type { Ports } from './context.ts'

/**
 * Does what concerns one record of many. If that fails, the fault is reported, `otherwise` stands in, and the others
 * go on; an enclosing transaction loses only this part. A full disk is every record's problem, and is passed on.
 */
export function alone<Value, Substitute = undefined>(
  { db, report }: Pick<Ports, 'db' | 'report'>,
  body: () => Value,
  otherwise?: (error: unknown) => Substitute,
): Value | Substitute | undefined {
  try {
    return db.revocably(body)
  } catch (error) {
    if (isStorageFull(error)) throw error
    // A refusal is no fault, if the caller has a way to show it.
    if (!(otherwise && error instanceof CohortError)) report(error)
    return otherwise?.(error)
  }
}
