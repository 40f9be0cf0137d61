// The parts of an assignment's run that call no model: its worktree, its check and its merge.
import { refused } from '../../contract/errors.ts'
import type { CheckRun } from '../../contract/work.ts'
import { clipStart } from '../../text/clip.ts'
import { seatFor } from '../dispatch/claims.ts'
import type { Findings } from '../dispatch/settle.ts'
import { fingerprintOf } from '../dispatch/snapshots.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Turn } from '../dispatch/turn.ts'
import { isAvailable } from '../groups/store.ts'
import { SHELL_TOOLS, toolRefusal } from '../sessions/policy.ts'
import { openSeat } from '../sessions/seats.ts'
import { sessionAt, type Profile, type Session } from '../sessions/store.ts'
import type { Team } from '../team.ts'
import { assignments, assignmentsOf, checkPassed, works } from './store.ts'
import { worktreeOf, worktreeOfRun } from './worktrees.ts'

const OUTPUT_CHARACTERS_MAX = 8000

export async function hasShell(team: Team, profile: Profile): Promise<boolean> {
  const tools = await team.host.presetTools(profile.preset)
  return tools.some(({ name }) => SHELL_TOOLS.includes(name) && toolRefusal(profile, name) === undefined)
}

/** Brings the assignment's worktree up to the work's branch. Returns the files that conflict. */
export async function prepareAssignment(team: Team, dispatch: DispatchRow): Promise<string[]> {
  const { kind, inspectOnly } = dispatch
  const worktree = worktreeOfRun(team, dispatch)
  if (!worktree) return []
  await team.worktrees.open(worktree)
  return kind === 'merge' || (kind === 'assignment' && !inspectOnly) ? team.worktrees.catchUp(worktree) : []
}

/** Opens the sessions that come next while this run waits for its model, so that the hand-off needn't. */
export async function warmSuccessors(team: Team, dispatch: DispatchRow, turn: Turn): Promise<void> {
  const assignment = assignments.get(team, dispatch.assignmentId)
  if (works.get(team, assignment.workId).repository !== null) return
  const successors = assignmentsOf(team, assignment.workId).filter(
    ({ after, state }) => state === 'pending' && after.includes(assignment.key),
  )
  for (const agentId of [assignment.reviewerId ?? [], successors.map(({ ownerId }) => ownerId)].flat()) {
    const seat = seatFor(team, { ...dispatch, agentId })
    if (turn.over.signal.aborted || sessionAt(team, seat.key) || !isAvailable(team, dispatch.groupId, agentId)) continue
    // Whatever is wrong with the member will be said when its own dispatch starts.
    await openSeat(team, seat).catch(() => {})
  }
}

/** The last part of a run that has ended well. */
export async function gatherEvidence(
  team: Team,
  dispatchId: string,
  turn: Turn,
  session: Session,
  findings: Findings,
): Promise<void> {
  const { kind, handIn, assignmentId, assignmentRevision, inspectOnly, workId } = dispatches.get(team, dispatchId)
  if (handIn && 'report' in handIn && workId) return outdateChecksByDisk(team, workId)
  const assignment = assignments.find(team, assignmentId)
  if (assignment?.revision !== assignmentRevision || inspectOnly || kind === 'review') return
  const claimsDone = handIn !== null && 'result' in handIn && handIn.result.status === 'done'
  if (kind === 'assignment' && !claimsDone) return
  const worktree = worktreeOf(team, works.get(team, workId), assignment.id)
  if (kind !== 'merge') {
    if (assignment.check !== null) findings.checkRun = await runCheck(team, turn, session, assignment.check)
    return
  }
  if (!worktree || findings.conflicts?.length) return
  // This worktree now holds exactly what the work's branch is about to, so every merged check runs here.
  const merged = assignmentsOf(team, assignment.workId).filter(
    (other) => other.state === 'done' || other.id === assignment.id,
  )
  const checks = merged.flatMap((other) =>
    other.check !== null && checkPassed(other) && !other.accepted ? [other] : [],
  )
  for (const { check, ownerId } of new Map(checks.map((other) => [other.check, other])).values()) {
    // A check runs with its own owner's rights, whoever's result is being merged.
    const seat = seatFor(team, { ...dispatches.get(team, dispatchId), agentId: ownerId })
    const runner =
      ownerId === assignment.ownerId ? session : await openSeat(team, { ...seat, key: `${seat.key}:checks` })
    const run = await runCheck(team, turn, runner, check ?? '')
    if (run.exitCode !== 0) return void (findings.checkRun = { ...run, output: `$ ${check}\n${run.output}` })
  }
  turn.abort.signal.throwIfAborted()
  await team.worktrees.publish(worktree)
}

async function runCheck(team: Team, turn: Turn, session: Session, command: string): Promise<CheckRun> {
  if (!(await hasShell(team, session.profile)))
    throw refused('The check was not run: its owner has no shell tool.', '未运行检查：其负责人没有命令行工具。')
  turn.phase = 'finishing'
  team.live.touch(turn)
  const run = (): Promise<CheckRun> =>
    team.host.runCheck(session.id, command, team.config.memberTimeoutMs, turn.abort.signal)
  const { exitCode, output } = await (turn.snapshots?.during(session.id, [], run) ?? run())
  return { exitCode, output: clipStart(output, OUTPUT_CHARACTERS_MAX) }
}

/** Runs of members are known to Cohort, but the human or a private chat may have changed a workspace too. */
async function outdateChecksByDisk(team: Team, workId: string): Promise<void> {
  if (works.get(team, workId).repository !== null) return
  const checked = assignmentsOf(team, workId).filter(({ checkRun }) => checkRun && !checkRun.outdated)
  for (const [workspace, inWorkspace] of Map.groupBy(checked, (assignment) => assignment.workspace)) {
    const tree = await fingerprintOf(team, workspace)
    for (const { id } of inWorkspace) {
      const { checkRun, checkedTree } = assignments.get(team, id)
      if (checkRun && tree !== checkedTree) assignments.update(team, id, { checkRun: { ...checkRun, outdated: true } })
    }
  }
}
