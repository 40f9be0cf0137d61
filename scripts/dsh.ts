// Installing the package into a DSH home, and running DSH there.
import { execFile, execFileSync, spawn, type ChildProcess, type StdioOptions } from 'node:child_process'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'

export const ROOT = join(import.meta.dirname, '..')
const BIN = join(ROOT, 'node_modules', '.bin')
const PINNED_DSH = join(ROOT, 'node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js')

/** `dsh` is the pinned one unless another is named. It needs pnpm on the path. */
export interface Installation {
  home: string
  dsh?: string
  env?: NodeJS.ProcessEnv
}

function commandFor({ home, dsh, env }: Installation, args: string[]): [string, string[], { env: NodeJS.ProcessEnv }] {
  const PATH = [dirname(process.execPath), BIN, process.env.PATH].join(delimiter)
  const options = { env: { ...process.env, PATH, DSH_HOME: home, ...env } }
  return dsh ? [dsh, args, options] : [process.execPath, [PINNED_DSH, ...args], options]
}

export function versionOf(installation: Installation): string {
  return execFileSync(...commandFor(installation, ['--version']))
    .toString()
    .trim()
}

/** Builds the package and writes its tarball. */
export async function pack(tarball: string): Promise<void> {
  const [, , options] = commandFor({ home: '' }, [])
  const shell = process.platform === 'win32'
  await promisify(execFile)('pnpm', ['pack', '--out', shell ? `"${tarball}"` : tarball], {
    ...options,
    cwd: ROOT,
    shell,
  })
}

export async function managePlugin(installation: Installation, verb: 'add' | 'remove', spec: string): Promise<void> {
  await promisify(execFile)(...commandFor(installation, ['plugin', '--profile', 'web', verb, spec])).catch(
    (error: Error & { stdout: string }) => {
      throw new Error(`${error.message}\n${error.stdout}`)
    },
  )
}

export function spawnWeb(installation: Installation, flags: string[], stdio: StdioOptions): ChildProcess {
  const [command, args, options] = commandFor(installation, ['web', ...flags])
  return spawn(command, args, { ...options, cwd: installation.home, stdio })
}
