// What a knowledge folder keeps from models. git isn't asked file by file: the folder may be no repository, and the watcher can't wait.
import { existsSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative, resolve, sep } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { isInside } from '../paths/confine.ts'
import { git } from '../workspace/git.ts'
import { onDisk } from './names.ts'

/** No rule of the folder's own brings these back. */
const NEVER = ignore().add(
  `.git node_modules ~$* .~lock.* .DS_Store ._* __MACOSX Thumbs.db
   .env .env.* .env-* *.env .envrc .dev.vars !.env.example !.env.sample !.env.template
   *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.ppk id_rsa* id_dsa* id_ecdsa* id_ed25519*
   .ssh .gnupg .aws .netrc _netrc .npmrc .pypirc .pgpass .git-credentials .credentials.* credentials.json`.split(/\s+/),
)

/** Patterns, and the folder that they are relative to. */
interface Level {
  base: string
  rules: Ignore
}

export class Exclusions {
  private readonly folder: string
  private readonly closed: string[]
  private readonly userRules: string
  /** The top of the folder's repository, or else the folder. */
  private readonly top: string
  private readonly levels = new Map<string, Level[]>()
  /** Every file that was looked for, found or not. */
  private readonly stamps = new Map<string, string | undefined>()

  /** All paths are real. Of `closed`, those under the folder are left out of it. */
  static async of(folder: string, closed: string[]): Promise<Exclusions> {
    const byDefault = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore')
    const named = await git(['config', '--path', 'core.excludesFile'], { cwd: folder }).catch(() => null)
    return new Exclusions(folder, closed, named?.text ?? byDefault)
  }

  private constructor(folder: string, closed: string[], userRules: string) {
    this.folder = folder
    this.closed = closed.filter((other) => isInside(folder, other))
    this.userRules = userRules
    let top = folder
    while (!existsSync(join(top, '.git')) && top !== dirname(top)) top = dirname(top)
    this.top = existsSync(join(top, '.git')) ? top : folder
  }

  has(path: string, isFolder = false): boolean {
    const from = (base: string): string => relative(base, path).replaceAll(sep, '/') + (isFolder ? '/' : '')
    if (this.closed.some((other) => isInside(other, path))) return true
    if (isInside(path, this.top)) return false
    if (!isInside(path, this.folder) && NEVER.ignores(from(this.folder))) return true
    // The nearest rule decides, but nothing comes back from inside a folder that is ignored.
    if (this.has(dirname(path), true)) return true
    for (const { base, rules } of this.levelsIn(dirname(path))) {
      const { ignored, unignored } = rules.test(from(base))
      if (ignored || unignored) return ignored
    }
    return false
  }

  /** Whether a file of rules has been written, made or removed since it was looked for. */
  get isOutdated(): boolean {
    return [...this.stamps].some(([file, stamp]) => stampOf(file) !== stamp)
  }

  /** In git's order of precedence. */
  private levelsIn(base: string): Level[] {
    let levels = this.levels.get(base)
    if (levels) return levels
    const ofRepository = existsSync(join(base, '.git')) ? [resolve(base, this.userRules), this.excludeFile(base)] : []
    const patterns = [...ofRepository, join(base, '.gitignore')].map((file) => this.read(file)).filter(Boolean)
    const rules = ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true })
    levels = [
      ...(patterns.length > 0 ? [{ base, rules: rules.add(patterns.join('\n')) }] : []),
      ...(base === this.top ? [] : this.levelsIn(dirname(base))),
    ]
    this.levels.set(base, levels)
    return levels
  }

  /** In a submodule or a worktree, `.git` is a file that names the real one. */
  private excludeFile(top: string): string {
    const gitDir = resolve(top, /^gitdir: (.*)/.exec(this.read(join(top, '.git')))?.[1] ?? '.git')
    return resolve(gitDir, this.read(join(gitDir, 'commondir')).trim(), 'info', 'exclude')
  }

  private read(file: string): string {
    const stamp = stampOf(file)
    this.stamps.set(file, stamp)
    try {
      return stamp ? new TextDecoder().decode(readFileSync(onDisk(file))) : ''
    } catch {
      // Rules that can't be read may hide anything.
      return '*'
    }
  }
}

/** Changes whenever the file does. Undefined for anything but a file. */
function stampOf(file: string): string | undefined {
  try {
    const stats = statSync(onDisk(file), { throwIfNoEntry: false })
    return stats?.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined
  } catch {
    return undefined
  }
}
