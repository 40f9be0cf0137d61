import { devNull } from 'node:os'
import { dirname } from 'node:path'
import { launch } from './launch.ts'

export interface GitOptions {
  cwd: string
  env?: Record<string, string>
  input?: string | Buffer
  /** Exit statuses that are answers, not failures. */
  accept?: number[]
  timeoutMs?: number
  signal?: AbortSignal
  /** As if the person had typed it: with their hooks, signing, language and name. */
  asPerson?: boolean
}

export interface GitOutput {
  status: number
  bytes: Buffer
  /** Without the final line break. */
  text: string
  /** What it wrote to its error stream. */
  remarks: string
  /** The fields of output made with `-z`. */
  fields: string[]
}

/** No hook, monitor or background job of the person's runs on Cohort's account. */
const QUIET = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'commit.gpgSign=false',
]

/** Those of git's variables that say who the person is, and not where a repository is. */
const PERSONAL = /^GIT_(?:(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL)|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM))$/i

export async function git(args: string[], options: GitOptions): Promise<GitOutput> {
  const { cwd, env, input, accept = [], timeoutMs, signal, asPerson } = options
  const settings = ['core.longpaths=true', ...(asPerson ? [] : QUIET)]
  const inherited = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name) || (asPerson && PERSONAL.test(name))),
  )
  const { code, message, timedOut, stdout, remarks } = await launch(
    'git',
    ['-C', cwd, ...settings.flatMap((setting) => ['-c', setting]), ...args],
    {
      // Windows looks for a program in the working folder first, and a member can put a git.exe in its own.
      cwd: dirname(process.execPath),
      env: { ...inherited, ...(!asPerson && { LC_ALL: 'C' }), GIT_TERMINAL_PROMPT: '0', ...env },
      timeout: timeoutMs,
      input,
    },
    signal,
  )
  if (typeof code === 'number' && (code === 0 || accept.includes(code)))
    return toOutput(code, Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length), remarks)
  throw Object.assign(new Error(`git ${args[0]} failed: ${timedOut ? 'it took too long' : remarks || message}`), {
    code,
  })
}

function toOutput(status: number, bytes: Buffer, remarks: string): GitOutput {
  return {
    status,
    bytes,
    remarks,
    get text() {
      return bytes.toString().trimEnd()
    },
    get fields() {
      return bytes.toString().split('\0').slice(0, -1)
    },
  }
}

/** Runs the tasks of one key one after another. */
export function createQueues(): <Value>(key: string, task: () => Promise<Value>) => Promise<Value> {
  const lasts = new Map<string, Promise<unknown>>()
  return (key, task) => {
    const done = (lasts.get(key) ?? Promise.resolve()).then(task)
    // Keys come and go with works, so one with no task is forgotten.
    const last: Promise<unknown> = Promise.allSettled([done]).then(() => lasts.get(key) === last && lasts.delete(key))
    lasts.set(key, last)
    return done
  }
}
