// What the human has set for a project, and what Cohort found when it held a result to that.
import * as z from 'zod'
import type { Phrase } from './phrase.ts'

const command = z.string().trim().min(1, 'must not be empty').max(4000)
const pattern = z.string().trim().min(1, 'must not be empty').max(1000)
const checkCommands = z.array(command).max(20)

/** Only the human sets these. */
export const projectSettings = z.strictObject({
  /** Commands that every work's result must pass. */
  checks: checkCommands,
  /** Ignored paths that a fresh copy needs. Null takes the dependency folders and `.env` files that exist. */
  carry: z.array(pattern).max(200).nullable(),
  /** The command that installs dependencies. Empty is none. */
  setup: z
    .string()
    .trim()
    .max(4000)
    .nullable()
    .transform((value) => value ?? ''),
  /** More patterns for protected files, written as in `.gitignore`. */
  protect: z.array(pattern).max(200),
  needsAcceptance: z.boolean(),
})
export type ProjectSettings = z.infer<typeof projectSettings>

export const DEFAULT_PROJECT: ProjectSettings = {
  checks: [],
  carry: null,
  setup: '',
  protect: [],
  needsAcceptance: false,
}

export function projectOf({ checks, carry, setup, protect, needsAcceptance }: ProjectSettings): ProjectSettings {
  return { checks, carry, setup, protect, needsAcceptance }
}

export type Verdict = 'verified' | 'tests-changed' | 'failing' | 'unverified'

export interface Judged {
  /** Null until the work has one. */
  verdict: Verdict | null
  /** One line that goes with it: the checks that ran, or why none did. */
  verdictNote: Phrase | null
}
