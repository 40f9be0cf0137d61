// The variables of a member's command: no credentials, and caches that it can write to.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { holdsCredential } from '../../../text/credentials.ts'

const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm-store',
  pnpm_config_cache_dir: 'pnpm',
  pnpm_config_state_dir: 'pnpm-state',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  COREPACK_HOME: 'corepack',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-mod',
  CARGO_HOME: 'cargo',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
  COMPOSER_CACHE_DIR: 'composer',
}

/** Browsers and models in the person's `XDG_CACHE_HOME`, which a build expects to find and doesn't fetch. */
const DOWNLOADS = {
  PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright',
  CYPRESS_CACHE_FOLDER: 'Cypress',
  HF_HOME: 'huggingface',
  TORCH_HOME: 'torch',
}

/** These keep their settings, such as a mirror, in one folder with their cache. */
const SETTINGS_BESIDE_CACHE = {
  CARGO_HOME: ['config.toml', 'config', 'bin'],
  GRADLE_USER_HOME: ['gradle.properties', 'init.gradle', 'init.d'],
}

/** To be laid over the host's environment. DSH drops some credentials itself, so one that is passed is given again. */
export function withoutCredentials(environment: NodeJS.ProcessEnv, passEnv: string[]): NodeJS.ProcessEnv {
  const withheld = Object.entries(environment).filter(([name, value = '']) => holdsCredential(name, value))
  return Object.fromEntries([
    ...withheld.map(([name]) => [name, undefined]),
    ...passEnv.map((name) => [name, environment[name]]),
  ])
}

/** `isCopy`: the workspace is one that Cohort made, so its installed packages are nobody's only ones. */
export function cacheVariables(cache: string, workspace: string, isCopy: boolean): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)])),
    ...downloadVariables(),
    // Before version 11 pnpm reads this name, about which npm warns.
    ...(existsSync(join(workspace, 'pnpm-lock.yaml')) && {
      npm_config_store_dir: join(cache, CACHES.pnpm_config_store_dir),
      // Carried packages are from the person's store. pnpm would ask before it installs them anew, and find no terminal.
      ...(isCopy && { npm_config_confirm_modules_purge: 'false', pnpm_config_confirm_modules_purge: 'false' }),
    }),
  }
}

function downloadVariables(): NodeJS.ProcessEnv {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  return Object.fromEntries(
    Object.entries(DOWNLOADS).flatMap(([name, folder]) =>
      !process.env[name] && existsSync(join(cache, folder)) ? [[name, join(cache, folder)]] : [],
    ),
  )
}

/** Only a new cache is furnished: once a command has had it, any path in it may be a link. */
export function makeCache(cache: string): void {
  if (!mkdirSync(cache, { recursive: true })) return
  mkdirSync(join(cache, 'tmp'))
  for (const [variable, names] of Object.entries(SETTINGS_BESIDE_CACHE)) {
    const folder = CACHES[variable as keyof typeof CACHES]
    const original = process.env[variable] ?? join(homedir(), `.${folder}`)
    mkdirSync(join(cache, folder))
    for (const name of names.filter((file) => existsSync(join(original, file))))
      symlinkSync(join(original, name), join(cache, folder, name))
  }
}
