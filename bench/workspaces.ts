import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { commitAll, git } from '../test/support/git.ts'
import type { TestHost } from '../test/support/host.ts'
import { call, command, type Reply } from '../test/support/model.ts'
import { referenceJobs } from './cost.ts'
import { compare, launch, ratio, timed, type Row } from './measure.ts'

export async function* workspaces(): AsyncIterable<Row> {
  await using host = await launch()
  await using bare = await launch({ bare: true })
  const repository = commitAll(
    await host.folder(
      Object.fromEntries(Array.from({ length: 50_000 }, (_, file) => [`${file % 500}/${file}.txt`, `file ${file}\n`])),
    ),
  )

  yield ratio(
    'What snapshots add to one command in a repository of 50,000 files, against `git status`',
    await snapshotCost(host, repository),
    4,
  )
  yield ratio(
    'Undoing a run that changed 5,000 files, against `git checkout` of them',
    await undoCost(host, repository),
    10,
  )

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

/** The same command on a host with snapshots and on one without, each from the model's call to its next request. */
async function snapshotCost(host: TestHost, workspace: string): Promise<[number, number]> {
  await using without = await launch({ config: { workspaceSnapshots: false } })
  const commandTimer = async (each: TestHost): Promise<() => Promise<number>> => {
    const { groupId } = await each.team(['timed'], { workspace })
    return async () => {
      const append = call('bash', { command: 'echo more >> 0/0.txt', description: 'Append' })
      each.model.script({ timed: [append, append, 'Done.'] })
      await each.say(groupId, 'Append twice.')
      // The first command also waits for the snapshot that is taken while a real model thinks.
      const [second, third] = each.model.of('timed').slice(-2)
      return (third?.at ?? Number.NaN) - (second?.at ?? Number.NaN)
    }
  }
  const [withSnapshots, bare] = [await commandTimer(host), await commandTimer(without)]
  const ways: [() => Promise<number>, () => Promise<number>] = [
    async () => (await withSnapshots()) - (await bare()),
    () => timed(() => git(workspace, 'status', '--porcelain')),
  ]
  return await compare(15, ways, (measure) => measure())
}

async function undoCost(host: TestHost, workspace: string): Promise<[number, number]> {
  const { groupId } = await host.team(['undone'], { workspace })
  const folders = Array.from({ length: 50 }, (_, folder) => `${folder + 1}`)
  const change = `for file in ${folders.map((folder) => `${folder}/*`).join(' ')}; do echo changed >> $file; done`
  const ways: [(dispatchId: string) => unknown, () => unknown] = [
    async (dispatchId) => {
      const { restored } = await host.call('dispatch.undo', { dispatchId })
      if (restored.length !== 5000) throw new Error(`${restored.length} files were restored.`)
    },
    () => git(workspace, 'checkout', '--', ...folders),
  ]
  return compare(3, ways, async (putBack) => {
    host.model.script({ undone: [call('bash', { command: change, description: 'Change files' }), 'Done.'] })
    const { dispatches } = await host.say(groupId, 'Change them.')
    return timed(() => putBack(dispatches.at(-1)?.id ?? ''))
  })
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
