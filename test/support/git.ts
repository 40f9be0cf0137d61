import { execFileSync } from 'node:child_process'

export function git(cwd: string, ...args: string[]) {
  return execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim()
}

/** Makes a repository of the folder, with all that is in it committed. */
export function commitAll(cwd: string) {
  git(cwd, 'init', '--quiet')
  git(cwd, 'config', 'user.name', 'Pat Person')
  git(cwd, 'config', 'user.email', 'pat@example.invalid')
  git(cwd, 'add', '--all')
  git(cwd, 'commit', '--quiet', '--allow-empty', '--message', 'Start')
  return cwd
}
