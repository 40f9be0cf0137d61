import { readdir } from 'node:fs/promises'
import { gitIn, statusOf } from '../repository.ts'
import { FATAL } from './checkout.ts'
import type { Glance } from './port.ts'

const SUBJECTS = 5

export async function glance(folder: string): Promise<Glance> {
  const run = await gitIn(folder, { GIT_OPTIONAL_LOCKS: '0' })
  const [found, head, log, status] = await Promise.all([
    readdir(folder, { withFileTypes: true }),
    run(['symbolic-ref', '--quiet', '--short', 'HEAD'], { accept: [1, FATAL] }),
    run(['log', '-z', '--no-show-signature', '--no-merges', `--max-count=${SUBJECTS}`, '--format=%s'], {
      accept: [FATAL],
    }),
    statusOf(run, '--untracked-files=normal', '--', '.').catch(() => []),
  ])
  const entries = found
    .filter(({ name }) => name !== '.git')
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
  const uncommitted = status.map(({ path }) => path)
  return {
    entries: entries.toSorted(),
    git: head.status === FATAL ? null : { branch: head.text || null, uncommitted, subjects: log.fields },
  }
}
