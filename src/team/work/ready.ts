// Makes the folder that an assignment runs in ready, for its owner, its reviewer or a job.
import type { NamedRun } from '../../contract/checks.ts'
import { say } from '../../contract/phrase.ts'
import { clip } from '../../text/clip.ts'
import type { Worktree } from '../../workspace/ports.ts'
import { dispatches, type DispatchRow } from '../dispatch/store.ts'
import type { Team } from '../dispatch/team.ts'
import { messages, postNotice } from '../groups/messages.ts'
import { oneLine } from '../prompts/quote.ts'
import { checkerAmong, runCheck } from './checks.ts'
import { purposeOf, takeCarried } from './copies.ts'
import { beginWork } from './files.ts'
import { works, type WorkRow } from './store.ts'
import { worktreeOfRun } from './worktrees.ts'

/** Fixes the work's start and its carried files, if this is the first time, and opens the assignment's worktree if it has one. */
export async function openFolder(
  team: Team,
  dispatch: DispatchRow,
  signal: AbortSignal,
): Promise<(Worktree & { isNew: boolean }) | null> {
  const work = works.get(team, dispatch.workId)
  const worktree = worktreeOfRun(team, dispatch)
  if (!worktree) {
    await beginWork(team, work)
    await takeCarried(team, work)
    return null
  }
  const isNew = await team.worktrees.open(worktree, {
    begin: () => beginWork(team, work),
    async carry() {
      await takeCarried(team, work)
      return team.copies.carryInto(purposeOf(team, work).key, worktree.path, signal)
    },
  })
  const started = 'workId = ? AND assignmentId IS NOT NULL AND startedAt IS NOT NULL ORDER BY startedAt, rowid'
  if (dispatches.first(team, started, work.id)?.id === dispatch.id) await nameWhatIsLeftOut(team, work, worktree)
  return { ...worktree, isNew }
}

/** Runs `setup`, unless what is installed there is for the manifests that are there now. Gives its run if that failed. */
export async function setUp(
  team: Team,
  { workId, agentId }: DispatchRow,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<NamedRun | null> {
  const { project, groupId, memberIds } = purposeOf(team, works.get(team, workId))
  if (!project.setup || (await team.worktrees.isInstalled(worktree))) return null
  const member = await checkerAmong(team, groupId, [agentId]).catch(() => checkerAmong(team, groupId, memberIds))
  const place = { groupId, member, cwd: worktree.path, readable: [], isForMember: true }
  const run = await team.worktrees.apart(worktree, 'setup', () => runCheck(team, place, project.setup, signal))
  return run.exitCode === 0 ? null : run
}

async function nameWhatIsLeftOut(
  team: Team,
  { id: workId, groupId }: WorkRow,
  { repository }: Worktree,
): Promise<void> {
  const paths = await team.worktrees.uncommittedIn(repository)
  if (paths.length === 0) return
  const list = clip(paths.map(oneLine).join(', '), 600)
  const notice = say(
    `The work starts from a commit, and so leaves out your uncommitted changes to: ${list}`,
    `此事项从提交开始，因此不包含你对以下文件尚未提交的改动：${list}`,
  )
  const last = messages.first(team, "groupId = ? AND about ->> 'kind' = 'uncommitted' ORDER BY id DESC", groupId)
  const about = { kind: 'uncommitted', isRepeat: last?.text === notice.en } as const
  team.db.transact(() => postNotice(team, { groupId, workId }, notice, undefined, about))
}
