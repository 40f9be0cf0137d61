// The variables of a member's command: no credentials, and caches that it can write to.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

const CREDENTIAL_NAMES = [
  /KEY|PASS(?:WORD|WD|PHRASE)|SECRET|TOKEN|CREDENTIAL|WEBHOOK/i,
  /(?:^|_)(?:PAT|PSK|AUTH|AUTHORIZATION|BEARER|JWT|COOKIE|CREDS|DSN)(?:_|$)/i,
  // Any word may come before these, as in PGPASS, so it is the harmless ones that are listed.
  /(?:(?<!BY|COM|SUR|TRES|OVER|UNDER|MULTI|SINGLE|LOW|HIGH|BAND|RENDER)PASS|(?<!^|^OLD)PWD|PW)\d*(?:_|$)/i,
  // Agents, keyrings and password managers, which hand out credentials or act with them.
  /ASKPASS|^(?:SSH_AGENT_PID|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS|KRB5CCNAME|BW_SESSION|OP_SESSION.*)$/i,
]

const CREDENTIAL_VALUES = [
  // A URL with a password, or with a token for a user.
  /:\/\/(?:[^\s/:@]*:[^\s/]+|[\w-]{20,})@/,
  /(?:^|[\s;&?,{"'.]|-D)(?:password|passwd|pwd|secret|(?:access_|api_?)?(?:token|key))["']?\s*(?:=|"?:\s*")\S/i,
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /^(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|npm_|hf_|pypi-|eyJ)[\w.-]{20,}$/,
]

/** `XDG_CACHE_HOME` is left alone: builds find browsers and models there that the person has downloaded. */
const CACHES = {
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

/** These keep their settings, such as a mirror, in one folder with their cache. */
const SETTINGS_BESIDE_CACHE = {
  CARGO_HOME: ['config.toml', 'config', 'bin'],
  GRADLE_USER_HOME: ['gradle.properties', 'init.gradle', 'init.d'],
}

export function holdsCredential(name: string, value: string): boolean {
  return (
    CREDENTIAL_NAMES.some((pattern) => pattern.test(name)) || CREDENTIAL_VALUES.some((pattern) => pattern.test(value))
  )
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
    // Before version 11 pnpm reads this name, about which npm warns.
    ...(existsSync(join(workspace, 'pnpm-lock.yaml')) && {
      npm_config_store_dir: join(cache, CACHES.pnpm_config_store_dir),
      // Carried packages are from the person's store. pnpm would ask before it installs them anew, and find no terminal.
      ...(isCopy && { npm_config_confirm_modules_purge: 'false', pnpm_config_confirm_modules_purge: 'false' }),
    }),
  }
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
