// A worktree is its files under `dataRoot`, and a git directory, branches and commits in the person's repository.
import { existsSync } from 'node:fs'
import { lstat, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { messageOf } from '../contract/errors.ts'
import { realFolder } from '../paths/folders.ts'
import { gitIn, isAncestor, resolves, type Git } from '../workspace/repository.ts'
import { dependenciesIn } from '../workspace/unrecorded.ts'
import { RECORD_SUFFIX, recordOf } from '../workspace/worktrees.ts'
import { copyTree, copyWhole } from './copy.ts'
import type { Relocate } from './port.ts'

export const WORKTREES_FOLDER = 'worktrees'
/** Holds a folder for each repository, with these files and each worktree's git directory. */
const GIT_FOLDER = 'git'
const STATE_FILE = 'state.json'
const PACK_FILE = 'commits.pack'

interface State {
  repository: string
  /** Commits, by full name of the branch. */
  branches: Record<string, string>
  /** Commits, by name of the worktree. */
  heads: Record<string, string>
}

/** Gives what it had to leave out. */
export async function saveWorktrees(repositories: string[], dataRoot: string, backup: string): Promise<string[]> {
  const [from, to] = [join(dataRoot, WORKTREES_FOLDER), join(backup, WORKTREES_FOLDER)]
  const gitDirs = await gitDirsIn(from)
  const leftOut: string[] = []
  // Commits come first. Files that are newer than they are pass for the owner's changes; older ones would undo them.
  for (const [index, repository] of repositories.entries()) {
    await saveRepository(repository, gitDirs, join(backup, GIT_FOLDER, String(index))).catch((error: unknown) =>
      leftOut.push(`The branches of ${repository}: ${messageOf(error)}`),
    )
  }
  await mkdir(to)
  for (const [name, gitDir] of gitDirs) {
    const path = join(from, name)
    // Where git can't say what it ignores, all is saved.
    const dependencies = await gitIn(path, { GIT_DIR: gitDir, GIT_WORK_TREE: path })
      .then((run) => dependenciesIn(run, path))
      .catch(() => [])
    leftOut.push(...(await copyTree(path, join(to, name), dependencies)))
    // One that was being removed meanwhile is in pieces, and was merged.
    if (existsSync(recordOf(path))) await writeFile(recordOf(join(to, name)), gitDir)
    else await rm(join(to, name), { recursive: true, force: true })
  }
  return leftOut
}

/** Joins the restored worktrees to their repositories, and adds to those what they lack. Gives what it couldn't join. */
export async function relinkWorktrees(
  backup: string,
  dataRoot: string,
  replaced: string,
  relocate: Relocate,
): Promise<string[]> {
  for (const [name, gitDir] of await gitDirsIn(join(replaced, WORKTREES_FOLDER))) {
    if (existsSync(gitDir)) await pointAt(gitDir, join(replaced, WORKTREES_FOLDER, name))
  }
  const problems: string[] = []
  const root = join(backup, GIT_FOLDER)
  for (const saved of existsSync(root) ? await readdir(root) : []) {
    if (!existsSync(join(root, saved, STATE_FILE))) continue
    const state = JSON.parse(await readFile(join(root, saved, STATE_FILE), 'utf8')) as State
    const repository = relocate(state.repository)
    await restoreRepository({ ...state, repository }, join(root, saved), join(dataRoot, WORKTREES_FOLDER)).catch(
      (error: unknown) =>
        problems.push(
          `The works of ${repository} have their files back, but not their branches. Clone or update the repository, and restore again. ${messageOf(error)}`,
        ),
    )
  }
  return problems
}

async function saveRepository(repository: string, gitDirs: Map<string, string>, folder: string): Promise<void> {
  const run = await gitIn(repository)
  const common = await commonDirOf(run)
  const state: State = { repository, branches: {}, heads: {} }
  const commits: string[] = []
  await mkdir(folder, { recursive: true })
  for (const [name, gitDir] of gitDirs) {
    const head = `worktrees/${basename(gitDir)}/HEAD`
    if (relative(common, realFolder(dirname(dirname(gitDir)))) !== '') continue
    await copyTree(gitDir, join(folder, name))
    if (!(await resolves(run, head))) continue
    state.heads[name] = (await run(['rev-parse', head])).text
    // Commits that the owner has switched away from are in this log alone.
    commits.push(...(await linesOf(run, ['rev-list', '--walk-reflogs', head, '--'])))
  }
  for (const line of await linesOf(run, ['for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads/cohort/'])) {
    const [branch = '', commit = ''] = line.split(' ')
    state.branches[branch] = commit
  }
  // What a new clone would have isn't saved.
  const published = await linesOf(run, ['for-each-ref', '--format=%(objectname)', 'refs/remotes/'])
  const revisions = [...commits, ...tipsOf(state), '--not', ...(published.length > 0 ? published : ['HEAD'])]
  const pack = await run(['pack-objects', '--quiet', '--revs', '--stdout'], { input: `${revisions.join('\n')}\n` })
  await writeFile(join(folder, PACK_FILE), pack.bytes)
  await writeFile(join(folder, STATE_FILE), JSON.stringify(state))
}

async function restoreRepository(state: State, saved: string, worktrees: string): Promise<void> {
  const run = await gitIn(state.repository)
  await run(['unpack-objects', '-q'], { input: await readFile(join(saved, PACK_FILE)) })
  // This fails if the repository lacks what the works started from.
  await run(['rev-list', '--quiet', '--objects', '--stdin', '--not', '--all'], { input: tipsOf(state).join('\n') })
  for (const [branch, commit] of Object.entries(state.branches)) {
    // One that has moved on since the backup keeps its commits.
    if (!(await resolves(run, branch)) || (await isAncestor(run, branch, commit)))
      await run(['update-ref', branch, commit])
  }
  const gitDirs = join(await commonDirOf(run), 'worktrees')
  await mkdir(gitDirs, { recursive: true })
  for (const [name, former] of await gitDirsIn(worktrees)) {
    const [path, head] = [join(worktrees, name), state.heads[name]]
    if (head === undefined) continue
    await removeIfOrphaned(join(gitDirs, basename(former)), path)
    // The former one may still serve the data folder that the backup came from.
    const gitDir = await mkdtemp(join(gitDirs, `${name}-`))
    await copyWhole(join(saved, name), gitDir)
    // On no branch, the files fit their commit wherever the branch is by now. The next catch-up joins them.
    await writeFile(join(gitDir, 'HEAD'), `${head}\n`)
    await pointAt(gitDir, path)
    const link = join(path, '.git')
    if (!(await lstat(link).catch(() => null))?.isDirectory()) {
      await rm(link, { force: true })
      await writeFile(link, `gitdir: ${gitDir.replaceAll('\\', '/')}\n`)
    }
    await writeFile(recordOf(path), gitDir)
  }
}

/** As `git worktree prune` would have, had the restore not put other files where the lost ones were. */
async function removeIfOrphaned(gitDir: string, restored: string): Promise<void> {
  const link = await readFile(join(gitDir, 'gitdir'), 'utf8').catch(() => null)
  if (link === null) return
  const served = dirname(resolve(gitDir, link.trim()))
  if (!existsSync(served) || realFolder(served) === realFolder(restored)) await rm(gitDir, { recursive: true })
}

function pointAt(gitDir: string, worktree: string): Promise<void> {
  return writeFile(join(gitDir, 'gitdir'), `${realFolder(worktree).replaceAll('\\', '/')}/.git\n`)
}

/** By name of the worktree. */
async function gitDirsIn(folder: string): Promise<Map<string, string>> {
  const gitDirs = new Map<string, string>()
  for (const file of existsSync(folder) ? await readdir(folder) : []) {
    const gitDir = file.endsWith(RECORD_SUFFIX) && (await readFile(join(folder, file), 'utf8').catch(() => ''))
    if (gitDir) gitDirs.set(basename(file, RECORD_SUFFIX), gitDir)
  }
  return gitDirs
}

async function commonDirOf(run: Git): Promise<string> {
  return realFolder((await run(['rev-parse', '--path-format=absolute', '--git-common-dir'])).text)
}

async function linesOf(run: Git, args: string[]): Promise<string[]> {
  return (await run(args)).text.split('\n').filter(Boolean)
}

function tipsOf({ branches, heads }: State): string[] {
  return [...Object.values(branches), ...Object.values(heads)]
}
