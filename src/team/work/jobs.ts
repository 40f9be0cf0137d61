// What Cohort does for a work by itself: checks, and everything that changes git.
import type { NamedRun } from '../../contract/checks.ts'
import type { JobKind as JobName } from '../../contract/groups.ts'
import { say } from '../../contract/phrase.ts'
import type { HandIn } from '../../contract/work.ts'
import { realFolder } from '../../paths/folders.ts'
import type { Worktree } from '../../workspace/ports.ts'
import type { JobKind, Needs } from '../dispatch/kinds.ts'
import type { DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { runCheck, type Place } from './checks.ts'
import { commitWork, discardWork, moveWork } from './commit.ts'
import { folderOf } from './files.ts'
import { lookAt } from './look.ts'
import { openFolder, setUp } from './ready.ts'
import { reportToWork } from './report.ts'
import { checkPassed } from './rules/evidence.ts'
import { workerSeat } from './runs.ts'
import { assignments, assignmentsOf, works } from './store.ts'
import { leftByMove } from './unresolved.ts'
import { verify } from './verify.ts'
import { findKept, foldersOfWork, worktreeOf, worktreeOfRun } from './worktrees.ts'

type Obstacle = Pick<HandIn, 'conflicts' | 'checkRun'>

export const workJobs: Record<JobName, JobKind> = {
  setup: {
    ...reportToWork,
    title: say('Setting up a worktree', '准备工作树'),
    needs: itsFolder,
    async perform(team, job, signal) {
      const worktree = (await openFolder(team, job, signal)) as Worktree
      const failure = await setUp(team, job, worktree, signal)
      return failure ? { checkRun: failure } : {}
    },
  },
  check: {
    ...reportToWork,
    title: say("Cohort's run of a check", '检查'),
    needs: itsFolder,
    async perform(team, job, signal) {
      const worktree = await openFolder(team, job, signal)
      const command = assignments.get(team, job.assignmentId).check
      if (command === null || job.workspace === null) return {}
      const check = (): Promise<NamedRun> => runCheck(team, placeOf(team, job), command, signal)
      const checkRun = await (worktree ? team.worktrees.apart(worktree, 'check', check) : check())
      return { checkRun, ...(await findKept(team, job)), ...(await lookAt(team, job.workId ?? '', [job.workspace])) }
    },
  },
  verify,
  merge: {
    ...reportToWork,
    title: say('A merge', '合并'),
    needs: (team, job) => branchAnd(job, worktreeOfRun(team, job)?.path),
    perform: (team, job, signal) =>
      publish(team, job, signal, async (worktree) => {
        const conflicts = await leftByMove(team, job, worktree)
        return conflicts.length > 0 ? { conflicts } : recheckMerged(team, job, worktree, signal)
      }),
  },
  revert: {
    ...reportToWork,
    title: say("Taking undone files out of the work's branch", '从事项分支移除已撤销的改动'),
    needs: (team, job) => branchAnd(job, worktreeOfRun(team, job)?.path),
    perform: (team, job, signal) => publish(team, job, signal, async () => null),
  },
  apply: {
    ...reportToWork,
    title: null,
    needs: (team, job) => branchAnd(job, folderOf(team, works.get(team, job.workId))),
    perform: commitWork,
  },
  rebase: { ...reportToWork, title: null, needs: (_team, job) => branchAnd(job, null), perform: moveWork },
  discard: { ...reportToWork, title: null, needs: (_team, job) => branchAnd(job, null), perform: discardWork },
  cleanup: {
    ...reportToWork,
    title: say('Removing merged worktrees', '移除已合并的工作树'),
    // One at a time, since nothing waits for them and the next works are starting.
    needs: (_team, job) => branchAnd(job, null, 'cleanup'),
    async perform(team, { workId }) {
      const work = works.get(team, workId)
      const kept: HandIn['kept'] = {}
      for (const { id } of assignmentsOf(team, work.id)) {
        const worktree = worktreeOf(team, work, id)
        if (worktree) kept[id] = await team.worktrees.removeIfMerged(worktree)
      }
      return { kept }
    },
  },
}

function itsFolder(team: Team, job: DispatchRow): Needs {
  return { exclusive: [], slot: false, workspace: realFolder(workerSeat(team, job).cwd) }
}

/** One job at a time has the work's branch. */
function branchAnd({ workId }: DispatchRow, folder: string | null | undefined, ...others: string[]): Needs {
  return { exclusive: [`branch:${workId}`, ...others], slot: false, workspace: folder ? realFolder(folder) : null }
}

/** Brings the worktree and the work's branch level, unless they conflict or `findObstacle` finds one. */
async function publish(
  team: Team,
  job: DispatchRow,
  signal: AbortSignal,
  findObstacle: (worktree: Worktree) => Promise<Obstacle | null>,
): Promise<HandIn> {
  const worktree = (await openFolder(team, job, signal)) as Worktree
  const { conflicts, hasMerged } = await team.worktrees.catchUp(worktree)
  const obstacle = conflicts.length > 0 ? { conflicts } : await findObstacle(worktree)
  signal.throwIfAborted()
  if (!obstacle) await team.worktrees.publish(worktree)
  // A merge moves ignored files out of its way.
  return { conflicts, ...obstacle, ...(hasMerged && (await findKept(team, job))) }
}

/** The worktree now holds exactly what the work's branch is about to, so every merged check runs in it. */
async function recheckMerged(
  team: Team,
  job: DispatchRow,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<Obstacle | null> {
  const checked = assignmentsOf(team, job.workId ?? '').filter(
    (each) => (each.state === 'done' || each.id === job.assignmentId) && checkPassed(each) && !each.accepted,
  )
  // What it was merged with may have added a dependency. If that can't be installed, the check says what is missing.
  if (checked.length > 0) await setUp(team, job, worktree, signal)
  for (const [command, agentId] of new Map(checked.map(({ check, ownerId }) => [check ?? '', ownerId]))) {
    // A check runs with its own owner's rights, whoever's result is being merged.
    const place = placeOf(team, { ...job, agentId })
    const run = await team.worktrees.apart(worktree, 'check', () => runCheck(team, place, command, signal))
    if (run.exitCode !== 0) return { checkRun: { ...run, output: `$ ${command}\n${run.output}` } }
  }
  return null
}

function placeOf(team: Team, job: DispatchRow): Place {
  const { agent: member, cwd } = workerSeat(team, job)
  const { groupId } = job
  return { groupId, member, cwd, readable: foldersOfWork(team, job.workId) }
}
