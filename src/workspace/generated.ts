// Folders that a tool makes, known by their names. That only counts where git ignores them.
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'

/** These come back by themselves. */
const CACHES =
  '.pnpm-store .nyc_output .parcel-cache .tox .nox __pycache__ .mypy_cache .pytest_cache .ruff_cache'.split(' ')
const DEPENDENCIES = ['node_modules', 'bower_components', ...CACHES]

/** People fill folders of these names too. A package manager leaves one of these files in its own. */
const DEPENDENCIES_BY_MARK = new Map([
  ['.venv', ['pyvenv.cfg']],
  ['venv', ['pyvenv.cfg']],
  ['vendor', ['modules.txt', 'composer/installed.json']],
  ['Pods', ['Manifest.lock']],
  ['.yarn', ['install-state.gz']],
])

const BUILD_OUTPUT = '.cache .gradle .next .nuxt .turbo build coverage dist obj target'.split(' ')

export const GENERATED = new Set([...DEPENDENCIES, ...DEPENDENCIES_BY_MARK.keys(), ...BUILD_OUTPUT])

/** Whether installing again brings this folder back, so that it is no one's only copy. */
export function holdsDependencies(folder: string): boolean {
  const name = basename(folder)
  const marks = DEPENDENCIES_BY_MARK.get(name) ?? []
  return DEPENDENCIES.includes(name) || marks.some((mark) => existsSync(join(folder, mark)))
}

/** Whether a package manager has put a project's packages here, as against a cache. */
export function holdsPackages(folder: string): boolean {
  return holdsDependencies(folder) && !CACHES.includes(basename(folder))
}

/** Its scripts name the folder that it was made in, so a copy of it would still run the original. */
export function isPythonEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(folder, mark)))
}
