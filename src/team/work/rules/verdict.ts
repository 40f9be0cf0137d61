// What the project's checks say of a work's result, and what follows from that.
import { passes, type Proof, type Verdict } from '../../../contract/proof.ts'
import type { Work } from './work.ts'

export type Provable = Pick<Work, 'project' | 'ownChecks' | 'proof' | 'round'>

/** `failed` becomes a verdict only if the human accepts it. `outdated` also stands for checks that have yet to run. */
export type Finding = Exclude<Verdict, 'failing'> | 'failed' | 'outdated'

export function checksOf({ project, ownChecks }: Pick<Work, 'project' | 'ownChecks'>): string[] {
  return [...new Set([...project.checks, ...ownChecks])]
}

export function readProof({ obstacle, result, knownTests }: Proof): Exclude<Finding, 'outdated'> {
  if (obstacle) return 'unverified'
  if (!passes(result)) return 'failed'
  return passes(knownTests) ? 'verified' : 'tests-changed'
}

export function findingOf(work: Provable): Finding {
  if (checksOf(work).length === 0) return 'unverified'
  return work.proof?.round === work.round ? readProof(work.proof) : 'outdated'
}

export function needsProof(work: Provable): boolean {
  return findingOf(work) === 'outdated'
}

/** Whether the checks leave something that only the human can weigh. */
export function raisesDoubt(work: Provable): boolean {
  const finding = findingOf(work)
  const wasCancelled = work.proof?.round === work.round && work.proof.obstacle?.kind === 'cancelled'
  return finding === 'tests-changed' || finding === 'failed' || wasCancelled
}

export function endsByAsking(work: Work): boolean {
  return work.needsAcceptance || raisesDoubt(work)
}

export function verdictOf(work: Provable & Pick<Work, 'status'>): Verdict | null {
  const finding = findingOf(work)
  if (work.status === 'completed')
    return finding === 'failed' ? 'failing' : finding === 'outdated' ? 'unverified' : finding
  return work.status === 'awaiting-acceptance' && finding !== 'failed' && finding !== 'outdated' ? finding : null
}
