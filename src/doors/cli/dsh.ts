// Which DSH to start when none runs, and in which home.
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { basename, delimiter, dirname, join, resolve } from 'node:path'
import { CohortError } from '../../contract/errors.ts'
import { isNpmRun, undoNpmRun } from './npm-run.ts'
import { homes, type Location } from './remote.ts'

export const PACKAGE = dirname(import.meta.dirname)
const CHECKOUTS_DSH = join(PACKAGE, 'node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js')
const NAMES = process.platform === 'win32' ? ['dsh.exe', 'dsh.cmd'] : ['dsh']

export interface Dsh {
  command: [string, ...string[]]
  home: string
  profile: string
  env: NodeJS.ProcessEnv
  hasCohort: boolean
}

export function findDsh({ dataRoot }: Location): Dsh {
  const profiles = dataRoot ? [profileAround(dataRoot)] : homes().map((home) => join(home, 'profiles', 'web'))
  const withCohort = profiles.filter((profile) => existsSync(pluginIn(profile)))
  // Another build may not know that it has to leave all other work alone.
  const ours = withCohort.filter((profile) => readFileSync(pluginIn(profile)).equals(readFileSync(pluginOf(PACKAGE))))
  const isThisOne = (profile: string): boolean => realpathSync(pluginIn(profile)) === realpathSync(pluginOf(PACKAGE))
  const profile = ours.find(isThisOne) ?? ours[0] ?? withCohort[0] ?? profiles[0] ?? ''
  if (withCohort.length > 0 && ours.length === 0) {
    throw noHost(
      `${profile} has another build of Cohort than this command. Run its own, ${join(profile, 'node_modules', '.bin', 'cohort')}, or update it.`,
    )
  }
  const home = dirname(dirname(profile))
  const env = { ...process.env, ...(isNpmRun() && undoNpmRun(process.env)), DSH_HOME: home }
  return { command: commandFor(home, env), home, profile: basename(profile), env, hasCohort: ours.length > 0 }
}

function profileAround(dataRoot: string): string {
  if (basename(dataRoot) === 'cohort' && existsSync(pluginIn(dirname(dataRoot)))) return dirname(dataRoot)
  throw noHost(`${dataRoot} doesn't say which home of DSH it belongs to. Start DSH, or name its home in DSH_HOME.`)
}

function pluginOf(folder: string): string {
  return join(folder, 'lib', 'index.js')
}

function pluginIn(profile: string): string {
  return pluginOf(join(profile, 'node_modules', 'dsh-cohort'))
}

/** 0.2 changes a home so that 0.1 can't read it, so one that `npm start` keeps stays with its line. */
function commandFor(home: string, { COHORT_DSH, PATH, Path }: NodeJS.ProcessEnv): Dsh['command'] {
  if (COHORT_DSH) return [basename(COHORT_DSH) === COHORT_DSH ? COHORT_DSH : resolve(COHORT_DSH)]
  const versionFile = join(home, 'dsh-version')
  const version = existsSync(versionFile) ? readFileSync(versionFile, 'utf8') : null
  const onPath = (PATH ?? Path ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => NAMES.map((name) => resolve(folder, name)))
    .find((file) => existsSync(file))
  if (existsSync(CHECKOUTS_DSH) && (version?.startsWith('0.1.') ?? !onPath)) return [process.execPath, CHECKOUTS_DSH]
  if (onPath) return [onPath]
  throw noHost(
    'there is no "dsh" on the path to start. Get one with "pip install deepseek-harness-runtime-bin==0.2.1rc2", or name one in COHORT_DSH.',
  )
}

export function noHost(why: string): CohortError {
  return new CohortError('unavailable', `No DSH is running, and ${why}`)
}
