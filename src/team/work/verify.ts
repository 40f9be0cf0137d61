// The job that holds a work's result to the project's checks.
import { createHash } from 'node:crypto'
import { phraseOf } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { NO_RUNS, passes, type Proof } from '../../contract/proof.ts'
import type { Sides } from '../../workspace/file-sets/port.ts'
import type { Guard } from '../../workspace/protection/mixtures.ts'
import { prove } from '../../workspace/protection/prove.ts'
import type { JobKind } from '../dispatch/kinds.ts'
import type { Team } from '../dispatch/team.ts'
import { checkFreshCopy, purposeOf } from './copies.ts'
import { filesOfWork, startKeyOf } from './files.ts'
import { reportToWork } from './report.ts'
import { checksOf } from './rules/verdict.ts'
import { works, type WorkRow } from './store.ts'

const FILES_UNKNOWN = say(
  'That needs one workspace for the whole group, and worktrees or snapshots to tell what the work changed.',
  '这需要整个群共用一个工作区，并通过工作树或快照得知事项的改动。',
)

export const verify: JobKind = {
  ...reportToWork,
  title: say("Cohort's run of the project's checks", '项目检查'),
  // It works on copies, so it keeps nobody out of the workspace or off the work's branch.
  needs: () => ({ exclusive: [], slot: false, workspace: null }),
  async perform(team, { workId }, signal) {
    try {
      return { proof: await proveWork(team, works.get(team, workId), signal) }
    } catch (error) {
      signal.throwIfAborted()
      return { proof: withoutCopy(phraseOf(error)) }
    }
  },
}

export function guardOf(work: WorkRow): Guard {
  return { commands: [...checksOf(work), work.project.setup], protect: work.project.protect }
}

async function proveWork(team: Team, work: WorkRow, signal: AbortSignal): Promise<Proof> {
  const sides = purposeOf(team, work).folder === '' ? null : await sidesOf(team, work)
  if (!sides)
    return work.repository === null ? withoutCopy(FILES_UNKNOWN) : { ...NO_RUNS, obstacle: { kind: 'no-change' } }
  const subject = createHash('sha256')
    .update(JSON.stringify([sides.start.tree, sides.result.tree, guardOf(work), work.project.carry]))
    .digest('hex')
  // A question to the captain reopens a work and changes no file. A failure is tried again, since it may be a flaky one.
  if (work.proof?.subject === subject && passes(work.proof.knownTests)) return work.proof
  const checks = checksOf(work)
  const proof = await prove(team.fileSets, sides, guardOf(work), (files) => {
    signal.throwIfAborted()
    return checkFreshCopy(team, work, { files, checks }, signal)
  })
  return { ...proof, subject }
}

/** In a shared folder, what no run is credited with is on both sides of the work's diff. That may be a test that a check has emptied. */
async function sidesOf(team: Team, work: WorkRow): Promise<Sides | null> {
  const sides = await filesOfWork(team, work.id)
  if (!sides || work.repository !== null || sides.start.tree === sides.result.tree) return sides
  return { ...sides, start: (await team.fileSets.originOf(startKeyOf(work))) ?? sides.start }
}

function withoutCopy(reason: Phrase): Proof {
  return { ...NO_RUNS, obstacle: { kind: 'no-copy', reason } }
}
