// Where a folder is, as git sees it. Both answers are null outside a repository, and where git is missing.
import { resolve } from 'node:path'
import { git } from './git.ts'

export async function repositoryAround(folder: string): Promise<string | null> {
  const top = await ask(folder, 'rev-parse', '--show-toplevel')
  return top && resolve(top)
}

/** Null on a detached `HEAD` too. */
export function checkedOutBranch(folder: string): Promise<string | null> {
  return ask(folder, 'symbolic-ref', '--quiet', '--short', 'HEAD')
}

function ask(cwd: string, ...args: string[]): Promise<string | null> {
  return git(args, { cwd }).then(
    ({ text }) => text || null,
    () => null,
  )
}
