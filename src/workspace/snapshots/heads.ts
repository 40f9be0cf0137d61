// What an undo does where the run moved HEAD. It switches back if that loses nothing, and never moves a branch.
import { existsSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { refused } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { childOf, sameVersion, shown } from './entries.ts'
import type { Tools } from './look.ts'
import type { Head } from './repositories.ts'
import type { Restoring } from './restore.ts'
import { entryAt, type Change, type HeadMove, type Position, type Snapshot } from './store.ts'

/** While one of these is in a git directory, git is in the middle of something. */
const UNFINISHED = [
  'index.lock',
  'HEAD.lock',
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'BISECT_LOG',
  'rebase-merge',
  'rebase-apply',
]

const short = (commit: string | null): string => commit?.slice(0, 12) ?? ''
const placeOf = ({ branch, commit }: Head): string => branch ?? short(commit)

export interface HeadPlan {
  notes: Phrase[]
  /** Switches, leaving the files to the undo. */
  apply?: () => Promise<void>
  /** The person is already back where the run began. */
  switchedBack?: boolean
}

/** Refuses where the files of one branch would be written over another. */
export async function planHead(
  tools: Tools,
  { workspace, direction }: Restoring,
  move: HeadMove,
  changes: Change[],
  present: Snapshot,
): Promise<HeadPlan> {
  const { root, before, after } = move
  const folder = join(workspace, shown(root))
  const now = await tools.repositories.headOf(folder)
  if (!now) return { notes: [] }
  const isUndo = direction === 'undo'
  const [left, wanted] = isUndo ? [after, before] : [before, after]
  const [from, to, place] = [placeOf(before), placeOf(after), placeOf(wanted)]
  const committed = isUndo && before.commit !== after.commit
  if (from === to) return { notes: committed && now.commit !== before.commit ? [branchMoved(folder, move)] : [] }

  const stays = say(
    `What the run left on ${to} stays there, at commit ${short(after.commit)}.`,
    `这次运行留在 ${to} 上的内容仍在提交 ${short(after.commit)} 中。`,
  )
  const notes = committed ? [stays] : []
  if (placeOf(now) === place) return { notes, switchedBack: isUndo }
  const branch = wanted.branch === null ? undefined : await tools.repositories.branch(folder, wanted.branch)
  if (branch === null) return { notes: [branchGone(folder, wanted, now)] }

  const indexPath = childOf(root, '.git/index')
  const index = entryAt(present, indexPath)
  const known = [left.index, wanted.index, changes.find(({ path }) => path === indexPath)?.after]
  const keepsIndex = left.commit === wanted.commit
  const isSafe =
    index &&
    now.branch === left.branch &&
    now.commit === left.commit &&
    (!branch || (branch.commit === wanted.commit && !branch.inUse)) &&
    !UNFINISHED.some((name) => existsSync(join(now.gitDirectory, name))) &&
    (keepsIndex ||
      (wanted.index?.chunks &&
        (known.some((each) => each && sameVersion(each, index)) || !(await tools.repositories.hasStaged(folder)))))
  if (!isSafe) {
    throw refused(
      `This run switched ${folder} from ${from} to ${to}, and Cohort can't safely switch it now. Switch to ${place} first, then ask again.`,
      `这次运行把 ${folder} 从 ${from} 切换到了 ${to}，Cohort 现在无法安全地代为切换。请先切换到 ${place}，再重试。`,
    )
  }
  return {
    notes: [say(`${folder} is switched back to ${place}.`, `${folder} 将切换回 ${place}。`), ...notes],
    async apply() {
      if (!keepsIndex) putIndex(tools, now.gitDirectory, wanted)
      await tools.repositories.pointHead(folder, wanted)
    },
  }
}

/** Through git's own lock. A checkout would run the repository's filters, and forget what was staged. */
function putIndex({ store }: Tools, gitDirectory: string, { index }: Position): void {
  const lock = join(gitDirectory, 'index.lock')
  writeFileSync(lock, Buffer.concat([...store.contentOf(index?.chunks ?? [])]), { flag: 'wx' })
  renameSync(lock, join(gitDirectory, 'index'))
}

function branchMoved(folder: string, { before, after }: HeadMove): Phrase {
  const [was, branch] = [short(before.commit), placeOf(after)]
  return say(
    `The run moved the branch ${branch} of ${folder}${was && ` from ${was}`} to ${short(after.commit)}. The branch stays there.`,
    `这次运行把 ${folder} 的分支 ${branch}${was && ` 从 ${was}`} 移到了 ${short(after.commit)}，分支将保持不动。`,
  )
}

function branchGone(folder: string, gone: Head, now: Head): Phrase {
  const was = short(gone.commit)
  return say(
    `The branch ${gone.branch}${was && `, which was at ${was},`} no longer exists, so ${folder} stays on ${placeOf(now)}.`,
    `分支 ${gone.branch}${was && `（原先位于 ${was}）`}已不存在，因此 ${folder} 仍留在 ${placeOf(now)}。`,
  )
}
