import { execFile } from 'node:child_process'
import { devNull } from 'node:os'
import { dirname } from 'node:path'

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

export function git(args: string[], options: GitOptions): Promise<GitOutput> {
  const { cwd, env, input, accept = [], timeoutMs, signal, asPerson } = options
  const settings = ['core.longpaths=true', ...(asPerson ? [] : QUIET)]
  const inherited = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name) || (asPerson && PERSONAL.test(name))),
  )
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      ['-C', cwd, ...settings.flatMap((setting) => ['-c', setting]), ...args],
      {
        // Windows looks for a program in the working folder first, and a member can put a git.exe in its own.
        cwd: dirname(process.execPath),
        env: { ...inherited, ...(!asPerson && { LC_ALL: 'C' }), GIT_TERMINAL_PROMPT: '0', ...env },
        encoding: 'buffer',
        maxBuffer: 2 ** 30,
        timeout: timeoutMs,
        signal,
        windowsHide: true,
      },
      (error, bytes, stderr) => {
        const status = error ? error.code : 0
        if (typeof status === 'number' && (status === 0 || accept.includes(status)))
          return resolve(toOutput(status, bytes, stderr.toString().trim()))
        const cause = error?.killed ? 'it took too long' : stderr.toString().trim() || error?.message
        const message = `git ${args[0]} failed: ${cause}`
        reject(Object.assign(new Error(message), { code: error?.code }))
      },
    )
    // A git that exits early closes its input; its exit status says why.
    child.stdin?.on('error', () => {}).end(input)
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
