// The installed `cohort` command, as a person runs it.
import { execFile } from 'node:child_process'
import { join } from 'node:path'

export function binOf(host) {
  return join(host.home, 'profiles/web/node_modules/.bin/cohort')
}

/** With `input: null`, standard input stays open. */
export function run(file, args, { input = '', ...options }) {
  const { promise, resolve } = Promise.withResolvers()
  const child = execFile(file, args, options, (error, stdout, stderr) =>
    resolve({ status: error?.code ?? 0, stdout, stderr }),
  )
  if (input !== null) child.stdin.end(input)
  return Object.assign(promise, { child })
}

/** Runs a command line on a terminal, and types each reply once its prompt has shown. */
export function onTerminal(line, replies, options) {
  const running = run('script', ['--quiet', '--return', '--command', line, '/dev/null'], { ...options, input: null })
  let shown = ''
  running.child.stdout.on('data', (text) => {
    if (replies.length === 0 || !replies[0][0].test((shown += text))) return
    shown = ''
    running.child.stdin.write(`${replies.shift()[1]}\r`)
  })
  return running
}

export function lastJson({ stdout }) {
  return JSON.parse(stdout.trimEnd().split('\n').at(-1))
}
