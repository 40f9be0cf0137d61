// What a project's folder holds besides its tracked files, and which files say what its dependencies are.
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import ignore from 'ignore'
import { GENERATED, holdsPackages, isPythonEnvironment } from './generated.ts'
import { foldersAbove, gitIn } from './repository.ts'

const MANIFEST =
  /^(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|bower\.json|composer\.(?:json|lock)|go\.(?:mod|sum)|Podfile(?:\.lock)?|Gemfile(?:\.lock)?|Cargo\.(?:toml|lock))$/
const PYTHON_MANIFEST =
  /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|Pipfile(?:\.lock)?|(?:uv|poetry|pdm)\.lock)$/
const BY_DEFAULT = ['.env', '.env.*', '!.env*.example', '!.env*.sample', '!.env*.template', '/.pnp.*']

export interface Found {
  /** With forward slashes. None is inside another. */
  paths: string[]
  /** Whether the project has dependencies that work only where they were installed. */
  hasFixedDependencies: boolean
}

/** Patterns are written as in `.gitignore`. What git tracks is never carried. */
export async function findCarried(root: string, carry: string[] | null): Promise<Found> {
  const included = await readFile(join(root, '.worktreeinclude'), 'utf8').catch(() => '')
  const patterns = carry ?? [...BY_DEFAULT, ...included.split(/\r?\n/)]
  const named = ignore({ ignorecase: false }).add(patterns)
  const tracked = await trackedIn(root)
  const trackedFolders = new Set([...tracked].flatMap(foldersAbove))
  const found: Found = { paths: [], hasFixedDependencies: false }

  async function visit(folder: string, takesAll: boolean): Promise<void> {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      const [path, whole] = [folder + entry.name, join(root, folder, entry.name)]
      found.hasFixedDependencies ||= folder === '' && PYTHON_MANIFEST.test(entry.name)
      if (entry.name === '.git' || tracked.has(path) || !ignore.isPathValid(path)) continue
      const isWanted =
        takesAll || named.ignores(entry.isFile() ? path : `${path}/`) || (carry === null && holdsPackages(whole))
      if (!entry.isFile() && isPythonEnvironment(whole)) found.hasFixedDependencies = true
      else if (trackedFolders.has(path)) await visit(`${path}/`, isWanted)
      else if (isWanted && existsSync(whole)) found.paths.push(path)
      else if (entry.isDirectory() && mayHoldMore(path, entry.name)) await visit(`${path}/`, false)
    }
  }
  const mayHoldMore = (path: string, name: string): boolean =>
    patterns.some((pattern) => pattern.includes(`${path}/`)) || isSource(root, path, name)

  await visit('', false)
  return found
}

/** A digest of each manifest and lock file, by path. */
export async function manifestsIn(root: string, folder = ''): Promise<Record<string, string>> {
  const digests: Record<string, string> = {}
  for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
    const path = folder + entry.name
    if (entry.isDirectory() && isSource(root, path, entry.name))
      Object.assign(digests, await manifestsIn(root, `${path}/`))
    else if (entry.isFile() && (MANIFEST.test(entry.name) || PYTHON_MANIFEST.test(entry.name)))
      digests[path] = createHash('sha256')
        .update(await readFile(join(root, path)))
        .digest('hex')
  }
  return digests
}

function isSource(root: string, path: string, name: string): boolean {
  return name !== '.git' && !GENERATED.has(name) && !existsSync(join(root, path, '.git'))
}

async function trackedIn(root: string): Promise<Set<string>> {
  const run = await gitIn(root)
  // Outside a repository, nothing is.
  return new Set((await run(['ls-files', '-z'], { accept: [128] })).fields)
}
