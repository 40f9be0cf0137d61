// What the human has set for a project, and what Cohort found when it held a result to that.
import * as z from 'zod'
import { say, type Phrase } from './phrase.ts'
import type { CopyChecks, NamedRun } from './checks.ts'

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

export function failuresOf({ setup, checks }: CopyChecks): NamedRun[] {
  return [setup ?? [], checks].flat().filter(({ exitCode }) => exitCode !== 0)
}

export function passes(copy: CopyChecks | null): boolean {
  return copy !== null && failuresOf(copy).length === 0
}

export interface ProtectedEdit {
  path: string
  change: 'added' | 'changed' | 'deleted'
}

/** What a verdict rests on. A run that would have told nothing is null. */
export interface Proof {
  /** The git tree of the result that was checked. */
  tree: string | null
  /** A digest of all that the runs depended on: both sets of files, and the settings. */
  subject: string | null
  /** Why the checks gave no answer. */
  obstacle: { kind: 'no-change' | 'cancelled' } | { kind: 'no-copy'; reason: Phrase } | null
  /** The result as it is. */
  result: CopyChecks | null
  /** The result's code, with the protected files as they were at the start. */
  knownTests: CopyChecks | null
  /** The code as it was at the start, with the result's protected files if the result passes, and else with its own. */
  startCode: CopyChecks | null
  /** The first 200, with changes and deletions before additions. */
  protectedEdits: ProtectedEdit[]
  protectedEditCount: number
  addedDependencies: string[]
}

export const NO_RUNS: Proof = {
  tree: null,
  subject: null,
  obstacle: null,
  result: null,
  knownTests: null,
  startCode: null,
  protectedEdits: [],
  protectedEditCount: 0,
  addedDependencies: [],
}

export const VERDICT_NAMES: Record<Verdict, Phrase> = {
  verified: say('Verified', '已验证'),
  'tests-changed': say('Tests changed', '测试有改动'),
  failing: say('Failing', '检查未通过'),
  unverified: say('Unverified', '未验证'),
}

export const AWAITS_ACCEPTANCE = say('The work awaits your acceptance.', '事项等待你验收。')
