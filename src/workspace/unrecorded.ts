// What a worktree holds that no commit of its branch does.
import { existsSync, lstatSync } from 'node:fs'
import { mkdir, mkdtemp, opendir, readFile, rename, writeFile } from 'node:fs/promises'
import { dirname, join, relative, sep } from 'node:path'
import type { Kept } from '../contract/work.ts'
import { VERSIONS_FOLDER } from './conflicts.ts'
import type { Furnishings } from './furnishings.ts'
import { holdsDependencies } from './generated.ts'
import { foldersAbove, indexOf, isAncestor, resolves, statusOf, type Git, type Status } from './repository.ts'

export interface Entered {
  root: string
  gitDir: string
  run: Git
  furnishings: Furnishings
}

/** A folder with more files is named in their place. */
const FILES_NAMED_MAX = 5
const ASIDE_PREFIX = '.cohort-kept-'

/** `status` lists what is ignored too. */
export async function unrecordedIn({ run, root, gitDir, furnishings }: Entered, status: Status): Promise<Kept[]> {
  const [index, branches] = await Promise.all([indexOf(run, '--stage'), branchesLeft(run, gitDir)])
  const kept: Kept[] = []
  const add = (kind: Kept['kind'], names: string[]): void => names.forEach((name) => kept.push({ kind, name }))
  const membersFiles = async (path: string): Promise<string[]> => {
    if (!furnishings.around(path)) return path.endsWith('/') ? filesIn(root, path) : [path]
    const changed = await furnishings.changedAt(path)
    return changed.length > FILES_NAMED_MAX ? [path] : changed
  }
  add(
    'repository',
    nestedRepositories(status).filter((path) => !furnishings.around(path)),
  )
  // git says nothing of a repository in a folder that it tracks, or of one that has replaced the worktree's own link.
  const folders = trackedFolders(index)
  add(
    'repository',
    [...folders].map((folder) => `${folder}/.git/`).filter((path) => existsSync(join(root, path))),
  )
  if (lstatSync(join(root, '.git'), { throwIfNoEntry: false })?.isDirectory()) add('repository', ['.git/'])
  for (const path of submodules(index, status)) add('submodule', await membersFiles(`${path}/`))
  add('branch', branches)
  for (const { code, path } of status) {
    const isLeftOut = code === '!!' || (code === '??' && furnishings.around(path))
    if (isLeftOut && !isCohorts(path) && !isInstalled(root, path, folders)) add('ignored', await membersFiles(path))
  }
  return kept
}

/** The ignored paths that a package manager made. */
export async function dependenciesIn(run: Git, root: string): Promise<string[]> {
  const [status, index] = await Promise.all([statusOf(run, '--ignored=matching'), indexOf(run, '--stage')])
  const tracked = trackedFolders(index)
  return status.filter(({ code, path }) => code === '!!' && isInstalled(root, path, tracked)).map(({ path }) => path)
}

/** Stages every change, but no furnishing, ignored or not, and no pointer to a commit that only this worktree has. */
export async function stageChanges(run: Git, furnishings: Furnishings, status: Status): Promise<void> {
  if (status.length === 0) return
  // Every submodule is left out, changed or not: git would run in it, with a configuration that a member can write.
  const index = await indexOf(run, '--stage')
  const furnished = status.flatMap(({ code, path }) => (code === '??' && furnishings.around(path)) || [])
  const excluded = [...nestedRepositories(status), ...submodules(index, status), ...new Set(furnished)]
  const input = ['.', ...excluded.map((path) => `:(exclude,literal)${path}`)].join('\0')
  await run(['add', '--all', '--pathspec-from-file=-', '--pathspec-file-nul'], { input })
}

/** git overwrites an ignored file with one that a merge brings, so those in the way of `commit` move to a folder of their own. */
export async function makeWayFor(run: Git, root: string, commit: string): Promise<void> {
  const untracked = (await statusOf(run, '--ignored=matching')).filter(({ code }) => code === '!!' || code === '??')
  if (untracked.length === 0) return
  const { fields: incoming } = await run(['diff-tree', '-z', '-r', '--name-only', '--diff-filter=A', 'HEAD', commit])
  // Windows and macOS take names that differ in case for one.
  const loose = new Set(untracked.map(({ path }) => path.replace(/\/$/, '').toLowerCase()))
  const aboveLoose = new Set([...loose].flatMap(foldersAbove))
  let aside: string | undefined
  for (const file of incoming) {
    const steps = [...foldersAbove(file), file]
    if (!aboveLoose.has(file.toLowerCase()) && !steps.some((step) => loose.has(step.toLowerCase()))) continue
    const obstacle = steps.find((step) => {
      const found = lstatSync(join(root, step), { throwIfNoEntry: false })
      return found && (step === file || !found.isDirectory())
    })
    if (obstacle === undefined) continue
    aside ??= await mkdtemp(join(root, ASIDE_PREFIX))
    await writeFile(join(aside, '.gitignore'), '*\n')
    await mkdir(dirname(join(aside, obstacle)), { recursive: true })
    await rename(join(root, obstacle), join(aside, obstacle))
  }
}

type Index = Awaited<ReturnType<typeof indexOf>>

function trackedFolders(index: Index): Set<string> {
  return new Set(index.flatMap(({ path }) => foldersAbove(path)))
}

/** A folder that ignores its own content, as a Python environment does, is listed entry by entry. */
function isInstalled(root: string, ignored: string, tracked: Set<string>): boolean {
  const folders = [...foldersAbove(ignored), ...(ignored.endsWith('/') ? [ignored] : [])]
  return folders.some((folder) => !tracked.has(folder) && holdsDependencies(join(root, folder)))
}

function nestedRepositories(status: Status): string[] {
  return status.filter(({ code, path }) => code === '??' && path.endsWith('/')).map(({ path }) => path)
}

/** Those that are still folders. */
function submodules(index: Index, status: Status): string[] {
  const gone = new Set(status.filter(({ code }) => /[DT]/.test(code)).map(({ path }) => path))
  return index.filter(({ isSubmodule, path }) => isSubmodule && !gone.has(path)).map(({ path }) => path)
}

function isCohorts(path: string): boolean {
  const [top = '', ...rest] = path.split('/')
  return top === VERSIONS_FOLDER || (top.startsWith(ASIDE_PREFIX) && rest.join('/') === '.gitignore')
}

async function filesIn(root: string, folder: string): Promise<string[]> {
  const files: string[] = []
  try {
    for await (const entry of await opendir(join(root, folder), { recursive: true })) {
      if (entry.isDirectory()) continue
      if (files.push(relative(root, join(entry.parentPath, entry.name)).replaceAll(sep, '/')) > FILES_NAMED_MAX)
        return [folder]
    }
  } catch {
    // What can't be read isn't known to be empty.
    return [folder]
  }
  return files.toSorted()
}

/** Where the owner made commits and then switched away: a branch, or a commit on none. */
async function branchesLeft(run: Git, gitDir: string): Promise<string[]> {
  // Few owners ever switch. A repository that keeps its log in another form is asked.
  const log = await readFile(join(gitDir, 'logs', 'HEAD')).catch(() => null)
  if (log?.includes('checkout: moving from') === false || !(await resolves(run, 'HEAD'))) return []
  const { fields } = await run(['log', '-z', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', 'HEAD', '--'])
  const tips = new Map<string, string>()
  let made: string | undefined
  for (const entry of fields.toReversed()) {
    const [, commit = '', left] = /^(\w+) (?:checkout: moving from (\S+))?/.exec(entry) ?? []
    if (left !== undefined && made !== undefined) tips.set(left, made)
    made = left === undefined ? commit : undefined
  }
  const names: string[] = []
  for (const [name, tip] of tips) {
    if (await isAncestor(run, tip, 'HEAD')) continue
    names.push((await resolves(run, `refs/heads/${name}`)) ? name : tip)
  }
  return names
}
