import { appendFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { git as runGit } from '../src/workspace/git.ts'
import { createSnapshots } from '../src/workspace/snapshots.ts'
import { commitAll } from '../test/support/git.ts'
import type { TestHost } from '../test/support/host.ts'
import { call, command, type Reply } from '../test/support/model.ts'
import { referenceJobs } from './cost.ts'
import { compare, launch, ratio, timed, type Row } from './measure.ts'

export async function* workspaces(): AsyncIterable<Row> {
  await using host = await launch()
  await using bare = await launch({ bare: true })
  const repository = commitAll(
    await host.folder(
      Object.fromEntries(Array.from({ length: 20_000 }, (_, file) => [`${file % 200}/${file}.txt`, `file ${file}\n`])),
    ),
  )

  const snapshots = createSnapshots(await host.folder(), true)
  const tasks: [() => Promise<unknown>, () => Promise<unknown>] = [
    () => snapshots.take(repository),
    () => runGit(['status', '--porcelain'], { cwd: repository }),
  ]
  const times = await compare(15, tasks, (task) =>
    appendFile(join(repository, '0/0.txt'), 'more\n').then(() => timed(task)),
  )
  yield ratio('A snapshot of 20,000 files after one changed, against `git status`', times, 3)

  const { handOff } = await referenceJobs(host, bare, async () => {
    for (const name of ['a.txt', 'b.txt']) await rm(join(repository, name), { force: true })
    return repository
  })
  yield ratio('Hand-off in that repository', handOff, 2)

  const { ids } = await host.team(['lead', 'one', 'two', 'three'])
  const owners: [string[], string[]] = [['one', 'two', 'three'], ['one']]
  yield ratio(
    'Three writers in worktrees against one, at a second per model call',
    await compare(3, owners, (each) => parallelWorkMs(host, Object.values(ids), each)),
    1.5,
  )
}

async function parallelWorkMs(host: TestHost, memberIds: string[], owners: string[]): Promise<number> {
  const slowly = (...replies: Reply[]): Reply[] => replies.map((reply) => () => pause(1000, reply))
  const plan = owners.map((owner) => ({ op: 'assign', key: owner, owner, requirements: 'Write your file.' }))
  host.model.script({
    lead: slowly(command({ op: 'open', goal: 'Write.' }, ...plan), command({ op: 'complete', report: 'Written.' })),
  })
  for (const owner of owners)
    host.model.script({
      [owner]: slowly(
        call('write', { file_path: owner, content: owner }),
        command({ op: 'result', status: 'done', summary: 'Written.' }),
      ),
    })
  const { id } = await host.call('group.create', {
    memberIds,
    mode: 'command',
    worktrees: true,
    workspace: commitAll(await host.folder({ base: '' })),
  })
  return timed(async () => {
    if ((await host.say(id, 'Write.')).work?.state !== 'completed') throw new Error('The work did not complete.')
  })
}
