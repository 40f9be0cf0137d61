// Installing the package into a DSH home, and running DSH there.
import { copyFile, mkdir } from 'node:fs/promises'
import { delimiter, dirname, join } from 'node:path'
import { execa, execaSync, type ResultPromise } from 'execa'
import { undoNpmRun } from '../src/doors/cli/npm-run.ts'

export const ROOT = join(import.meta.dirname, '..')
const BIN = join(ROOT, 'node_modules', '.bin')
const PINNED_DSH = join(ROOT, 'node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js')
const TARBALL_NAME = 'dsh-cohort.tgz'

/** `dsh` is the pinned one unless another is named. It needs pnpm on the path. */
export interface Installation {
  home: string
  dsh?: string
  env?: NodeJS.ProcessEnv
}

const PATH = [dirname(process.execPath), BIN, process.env.PATH].join(delimiter)

function commandFor({ home, dsh, env }: Installation, args: string[]): [string, string[], { env: NodeJS.ProcessEnv }] {
  const options = { env: { PATH, DSH_HOME: home, ...env } }
  return dsh ? [dsh, args, options] : [process.execPath, [PINNED_DSH, ...args], options]
}

/** Undoes `npm start`. DSH's plugin page needs a pnpm. */
export function personsEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const undone = undoNpmRun(env)
  return { ...undone, PATH: [undone.PATH, join(ROOT, 'node_modules', 'pnpm')].join(delimiter) }
}

export function versionOf(installation: Installation): string {
  return execaSync(...commandFor(installation, ['--version'])).stdout.trim()
}

/** From 0.2 on DSH has a login, another API, and files that 0.1 can't read. */
export function isDsh02(version: string): boolean {
  return !version.startsWith('0.1.')
}

/** Builds the package in `source` and writes its tarball. */
export async function pack(tarball: string, source = ROOT): Promise<void> {
  await execa('pnpm', ['pack', '--out', tarball], { cwd: source, env: { PATH } })
}

export async function managePlugin(installation: Installation, verb: 'add' | 'remove', spec: string): Promise<void> {
  await execa(...commandFor(installation, ['plugin', '--profile', 'web', verb, spec]))
}

/** On Windows DSH hands its arguments to a shell unquoted, so the tarball goes where pnpm finds it by name alone. */
export async function install(installation: Installation, tarball: string): Promise<void> {
  const profile = join(installation.home, 'profiles', 'web')
  await mkdir(profile, { recursive: true })
  await copyFile(tarball, join(profile, TARBALL_NAME))
  await managePlugin(installation, 'add', `file:${TARBALL_NAME}`)
}

export function spawnWeb(installation: Installation, flags: string[], stdio: 'inherit' | 'pipe'): ResultPromise {
  const [command, args, options] = commandFor(installation, ['web', ...flags])
  return execa(command, args, {
    ...options,
    cwd: installation.home,
    stdio,
    buffer: false,
    reject: false,
    forceKillAfterDelay: false,
  })
}
