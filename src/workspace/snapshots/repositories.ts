// All that snapshots ask of git. No command here runs a filter, and only `pointHead` writes.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { isInside } from '../../paths/confine.ts'
import { git, type GitOutput } from '../git.ts'

/** A pipe in place of `.gitignore` would keep git waiting for ever. */
const TIMEOUT_MS = 60_000
/** Git's exit status where it finds no repository, or one that it can't read. */
const FATAL = 128

export interface Head {
  gitDirectory: string
  /** Null while detached. */
  branch: string | null
  /** Null before the first commit. */
  commit: string | null
}

export class Repositories {
  private readonly blank: string

  /** `folder` is the snapshots' own. */
  constructor(folder: string) {
    this.blank = join(folder, 'blank.git')
  }

  /** What git tracks or would offer to add under a folder. A repository inside it is given as one path. */
  async visibleIn(folder: string, only?: string): Promise<string[]> {
    const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', only ?? '.']
    let output = await this.ask(folder, list, { GIT_LITERAL_PATHSPECS: '1' })
    // A folder that the repository around it ignores as a whole is no part of that repository.
    if (output.status === FATAL || (output.bytes.length === 0 && (await this.isDisowned(folder)))) {
      const env = { GIT_LITERAL_PATHSPECS: '1', GIT_DIR: this.blankRepository(), GIT_WORK_TREE: folder }
      output = await this.ask(folder, list, env, [])
    }
    return output.bytes.toString('latin1').split('\0').slice(0, -1)
  }

  async isIgnored(workspace: string, file: string): Promise<boolean> {
    if (file.split(sep).includes('.git')) return true
    let root = dirname(file)
    while (root !== workspace && isInside(workspace, root) && !existsSync(join(root, '.git'))) root = dirname(root)
    const path = root === dirname(file) ? basename(file) : relative(root, file).replaceAll(sep, '/')
    return (await this.visibleIn(root, path)).length === 0
  }

  async headOf(folder: string): Promise<Head | null> {
    const args = ['rev-parse', '--absolute-git-dir', '--revs-only', 'HEAD', '--symbolic-full-name', 'HEAD']
    const { status, text } = await this.ask(folder, args)
    if (status === FATAL) return null
    const [gitDirectory = '', commit = null, name] = text.split('\n')
    const ref = name ?? (await this.ask(folder, ['symbolic-ref', 'HEAD'])).text
    return { gitDirectory, commit, branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null }
  }

  async hasCommit(folder: string, commit: string): Promise<boolean> {
    return (await this.ask(folder, ['cat-file', '-e', commit], {}, [1, FATAL])).status === 0
  }

  /** Null if there is no such branch. `inUse`: some worktree has it checked out. */
  async branch(folder: string, name: string): Promise<{ commit: string; inUse: boolean } | null> {
    const ref = `refs/heads/${name}`
    const { text } = await this.ask(folder, ['for-each-ref', '--format=%(refname) %(objectname) %(worktreepath)', ref])
    const [found, commit, worktree] = text.split(' ')
    return found === ref && commit ? { commit, inUse: !!worktree } : null
  }

  async hasStaged(folder: string): Promise<boolean> {
    const { status, bytes } = await this.ask(folder, ['diff-index', '--cached', '--name-only', 'HEAD', '--'])
    return status === FATAL || bytes.length > 0
  }

  /** The files under a folder that differ between two commits, each with its blob in the first, if it has one. */
  async filesBetween(folder: string, first: string, second: string): Promise<[path: string, blob: string | null][]> {
    const args = ['diff-tree', '-r', '-z', '--no-renames', '--relative', '--ignore-submodules', first, second]
    const rows = (await this.ask(folder, args)).bytes
      .toString('latin1')
      .matchAll(/:\d+ \d+ (\w+) \w+ (\w)\0([^\0]+)\0/g)
    return Array.from(rows, ([, blob = '', status, path = '']) => [path, status === 'A' ? null : blob])
  }

  /** Changes no file and no branch. */
  async pointHead(folder: string, { branch, commit }: Head): Promise<void> {
    const reason = ['-m', 'Cohort: undo or redo of a run']
    const args = branch
      ? ['symbolic-ref', ...reason, 'HEAD', `refs/heads/${branch}`]
      : ['update-ref', ...reason, '--no-deref', 'HEAD', commit ?? '']
    await this.ask(folder, args, {}, [])
  }

  private async isDisowned(folder: string): Promise<boolean> {
    if (existsSync(join(folder, '.git'))) return false
    return (await this.ask(folder, ['check-ignore', '--quiet', '.'], {}, [1, FATAL])).status === 0
  }

  /** Lends git's ignore rules to a folder that has no repository. */
  private blankRepository(): string {
    if (!existsSync(join(this.blank, 'HEAD'))) {
      for (const name of ['objects', 'refs']) mkdirSync(join(this.blank, name), { recursive: true, mode: 0o700 })
      writeFileSync(join(this.blank, 'HEAD'), 'ref: refs/heads/main\n')
    }
    return this.blank
  }

  private ask(cwd: string, args: string[], env: Record<string, string> = {}, accept = [FATAL]): Promise<GitOutput> {
    const settings = {
      // A partial clone would fetch what it lacks, through whatever command its configuration names.
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_CONFIG_COUNT: '2',
      // Names come as the disk has them.
      GIT_CONFIG_KEY_0: 'core.precomposeUnicode',
      GIT_CONFIG_VALUE_0: 'false',
      // Since nothing is run, another user's repository is safe to read.
      GIT_CONFIG_KEY_1: 'safe.directory',
      GIT_CONFIG_VALUE_1: '*',
    }
    return git(args, { cwd, env: { ...settings, ...env }, accept, timeoutMs: TIMEOUT_MS })
  }
}
