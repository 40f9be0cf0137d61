// Cohort sees its members' runs, but the human or a private chat may have changed a shared folder too.
import type { Look } from '../../contract/work.ts'
import type { Team } from '../dispatch/team.ts'
import { filesOfWork } from './files.ts'
import type { Assignment } from './rules/work.ts'
import { assignmentsOf, works } from './store.ts'

/** Looks at every folder in which a check, a review or a verdict still counts as current. */
export async function lookAtEvidence(team: Team, workId: string): Promise<Look> {
  const current = assignmentsOf(team, workId).filter(
    ({ checkRun, review }) => checkRun?.outdated === false || review?.outdated === false,
  )
  const folders = current.map(({ workspace }) => workspace)
  return { ...(await lookAt(team, workId, folders)), ...(await lookAtResult(team, workId)) }
}

async function lookAtResult(team: Team, workId: string): Promise<Look> {
  const { repository, proof, round } = works.get(team, workId)
  if (repository !== null || !proof?.tree || proof.round !== round) return {}
  const sides = await filesOfWork(team, workId).catch(() => null)
  return { resultTree: sides?.result.tree ?? null }
}

/** A worktree changes only through Cohort, so a work that has them needs no look. */
export async function lookAt(team: Team, workId: string, folders: Assignment['workspace'][]): Promise<Look> {
  if (works.get(team, workId).repository !== null) return {}
  const look: Required<Omit<Look, 'resultTree'>> = { trees: {}, covered: {} }
  for (const folder of new Set(folders.filter((each) => each !== null))) {
    const reviewed = assignmentsOf(team, workId).filter(
      ({ workspace, reviewerId, review }) => workspace === folder && (reviewerId !== null || review !== null),
    )
    const parts = reviewed.map(({ paths }) => paths)
    const seen = team.config.workspaceSnapshots
      ? await team.snapshots.fingerprint(folder, parts).catch(() => null)
      : null
    look.trees[folder] = seen?.tree ?? null
    for (const [index, { id }] of reviewed.entries()) look.covered[id] = seen?.parts[index] ?? null
  }
  return look
}
