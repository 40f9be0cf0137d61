// Undo moves no branch and no HEAD: those are the person's. It says what the run did to them.
import { join } from 'node:path'
import { refused } from '../../contract/errors.ts'
import { say, type Phrase } from '../../contract/phrase.ts'
import { shown } from './entries.ts'
import type { Head, Repositories } from './repositories.ts'
import type { HeadMove } from './store.ts'

const short = (commit: string | null): string => commit?.slice(0, 12) ?? ''
const placeOf = ({ branch, commit }: Head): string => branch ?? short(commit)

/** Refuses while the files of one branch would be written over another. Gives a note for each branch that has moved. */
export async function checkHeads(
  repositories: Repositories,
  workspace: string,
  moves: HeadMove[],
  direction: 'undo' | 'redo',
): Promise<Phrase[]> {
  const notes: Phrase[] = []
  for (const { root, before, after } of moves) {
    const folder = join(workspace, shown(root))
    const now = await repositories.headOf(folder).catch(() => null)
    const wanted = direction === 'undo' ? before : after
    const [from, to] = [placeOf(before), placeOf(after)]
    if (now && from !== to && placeOf(now) !== placeOf(wanted)) {
      throw refused(
        `This run switched ${folder} from ${from} to ${to}. Switch to ${placeOf(wanted)} first, then ask again.`,
        `这次运行把 ${folder} 从 ${from} 切换到了 ${to}。请先切换到 ${placeOf(wanted)}，再重试。`,
      )
    }
    if (now && from === to && before.commit !== after.commit && now.commit !== wanted.commit && direction === 'undo') {
      const was = short(before.commit)
      notes.push(
        say(
          `The run moved the branch ${to} of ${folder}${was && ` from ${was}`} to ${short(after.commit)}. The branch stays there.`,
          `这次运行把 ${folder} 的分支 ${to}${was && ` 从 ${was}`} 移到了 ${short(after.commit)}，分支将保持不动。`,
        ),
      )
    }
  }
  return notes
}
