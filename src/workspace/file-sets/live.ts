// What worktrees hold on disk, read while their owners may be writing. Nothing of theirs is touched.
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Furnishings } from '../furnishings.ts'
import { commitOf, gitIn, statusOf, type Git } from '../repository.ts'
import { stageChanges } from '../unrecorded.ts'
import { recordOf } from '../worktrees.ts'
import { copyIndex, mergeCommits, withScratch } from './trees.ts'

/** `commit` as it would be with each of the worktrees merged now. */
export async function withWorktrees(run: Git, commit: string, paths: string[]): Promise<string> {
  let merged = commit
  for (const other of await Promise.all(paths.map(commitOfWorktree)))
    if (other) merged = await commitOf(run, (await mergeCommits(run, merged, other)).tree, [merged, other], 'So far')
  return merged
}

/** Null if it isn't checked out. */
export async function commitOfWorktree(path: string): Promise<string | null> {
  if (!existsSync(recordOf(path)) || !existsSync(path)) return null
  const gitDir = await readFile(recordOf(path), 'utf8')
  return withScratch(async (scratch) => {
    const index = join(scratch, 'index')
    await copyIndex(gitDir, index)
    const run = await gitIn(path, { GIT_DIR: gitDir, GIT_WORK_TREE: path, GIT_INDEX_FILE: index })
    const furnishings = await Furnishings.of(path, gitDir)
    const stage = async (): Promise<void> => stageChanges(run, furnishings, await statusOf(run))
    // A file that vanishes while git reads the folder fails the first try.
    await stage().catch(stage)
    const parents = existsSync(join(gitDir, 'MERGE_HEAD')) ? ['HEAD', 'MERGE_HEAD'] : ['HEAD']
    return commitOf(run, (await run(['write-tree'])).text, parents, 'So far')
  })
}
