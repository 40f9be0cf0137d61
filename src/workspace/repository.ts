// git in a repository that members can write to, its configuration included.
import { git, type GitOptions, type GitOutput } from './git.ts'
import { namesNoProgram } from './own-settings.ts'

export type Git = (args: string[], options?: Pick<GitOptions, 'accept' | 'input'>) => Promise<GitOutput>

export const ENVIRONMENT = {
  GIT_AUTHOR_NAME: 'Cohort',
  GIT_AUTHOR_EMAIL: 'cohort@localhost',
  GIT_COMMITTER_NAME: 'Cohort',
  GIT_COMMITTER_EMAIL: 'cohort@localhost',
  // A partial clone would otherwise fetch, through whatever command its configuration names.
  GIT_ALLOW_PROTOCOL: '',
}

/** The settings that name a program, each with what stands in for it. `namesNoProgram` has to suspect each. */
const PROGRAMS: [key: RegExp, harmless: string][] = [
  // A filter that is `required` then fails, so what it would have encrypted is never committed in the clear.
  [/^filter\..*\.(?:clean|smudge|process)$/s, ''],
  [/^merge\..*\.driver$/s, 'git merge-file --quiet %A %O %B || exit 1'],
  [/^gpg\.(?:.*\.)?(?:program|defaultkeycommand)$/s, 'false'],
  [/^branch\..*\.mergeoptions$/s, ''],
]

/** Only the user's and the system's configuration can name a program for this git to run. */
export async function gitIn(cwd: string, location: Record<string, string> = {}): Promise<Git> {
  const { fields } = namesNoProgram(cwd, location['GIT_DIR'])
    ? { fields: [] }
    : await git(['config', '-z', '--list', '--show-scope'], { cwd, env: location })
  const trusted = new Map<string, string>()
  const settings = new Map([['submodule.recurse', 'false']])
  // Scopes come in order, the repository's own last.
  for (let index = 0; index < fields.length; index += 2) {
    const [key = '', ...lines] = (fields[index + 1] ?? '').split('\n')
    const harmless = PROGRAMS.find(([pattern]) => pattern.test(key))?.[1]
    if (harmless === undefined) continue
    if (fields[index] === 'system' || fields[index] === 'global') trusted.set(key, lines.join('\n'))
    else settings.set(key, trusted.get(key) ?? harmless)
    // Such a name can't be said back to git, and so can't be overridden.
    if (key.includes('\uFFFD')) throw new Error(`The git setting ${key} in ${cwd} is not valid UTF-8. Remove it.`)
  }
  const env: Record<string, string> = { ...ENVIRONMENT, ...location, GIT_CONFIG_COUNT: String(settings.size) }
  for (const [index, [key, value]] of [...settings].entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key
    env[`GIT_CONFIG_VALUE_${index}`] = value
  }
  return (args, options) => git(args, { ...options, cwd, env })
}

/** For the commands that answer with their exit status. */
export async function holds(run: Git, args: string[]): Promise<boolean> {
  return (await run(args, { accept: [1] })).status === 0
}

export function isAncestor(run: Git, earlier: string, later: string): Promise<boolean> {
  return holds(run, ['merge-base', '--is-ancestor', earlier, later])
}

export function resolves(run: Git, name: string): Promise<boolean> {
  return holds(run, ['rev-parse', '--quiet', '--verify', name])
}

/** The object that each name stands for, or null, by one process. */
export async function idsOf(run: Git, ...names: string[]): Promise<(string | null)[]> {
  const { text } = await run(['cat-file', '--batch-check=%(objectname)'], { input: names.join('\n') })
  return text.split('\n').map((line) => (/^[0-9a-f]+$/.test(line) ? line : null))
}

export async function commitOf(run: Git, tree: string, parents: string[], message: string): Promise<string> {
  return (await run(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), '-m', message])).text
}

export type Status = { code: string; path: string }[]

/** Never looks into a submodule, whose configuration is its own. A nested repository ends in a slash. */
export async function statusOf(run: Git, ...flags: string[]): Promise<Status> {
  const always = ['-z', '--porcelain', '--no-renames', '--untracked-files=all', '--ignore-submodules=dirty']
  const { fields } = await run(['status', ...always, ...flags])
  return fields.map((line) => ({ code: line.slice(0, 2), path: line.slice(3) }))
}

/** `ls-files` with the fields of `--stage`. */
export async function indexOf(
  run: Git,
  which: '--stage' | '--unmerged',
): Promise<{ path: string; id: string; stage: number; isSubmodule: boolean }[]> {
  return (await run(['ls-files', '-z', which])).fields.map((line) => {
    const tab = line.indexOf('\t')
    const [mode, id = '', stage] = line.slice(0, tab).split(' ')
    return { path: line.slice(tab + 1), id, stage: Number(stage), isSubmodule: mode === '160000' }
  })
}

/** `a` and `a/b` for `a/b/c`. git's paths have forward slashes on every system. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\/(?!$)/g)].map(({ index }) => path.slice(0, index))
}
