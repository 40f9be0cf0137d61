// How often a work that passes at once runs the project's checks.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { commitAll } from '../test/support/git.ts'
import { call, command } from '../test/support/model.ts'
import { atMost, launch, type Row } from './measure.ts'

export async function* proof(): AsyncIterable<Row> {
  await using host = await launch()
  // A check can leave no file behind, so it reports each of its runs here.
  let runs = 0
  await using counter = createServer((_request, response) => response.end(String(++runs))).listen(0, '127.0.0.1')
  await once(counter, 'listening')
  const check = `node -e "fetch('http://127.0.0.1:${(counter.address() as AddressInfo).port}')"`
  const { ids } = await host.team(['lead', 'dev'])
  for (const [name, files, limit] of [
    ["Runs of the project's checks, for a work that passes at once", 'a.js', 2],
    ['The same if it touched protected files', 'a.js a.test.js', 3],
  ] as const) {
    runs = 0
    const workspace = commitAll(await host.folder())
    const settings = { workspace, worktrees: true, checks: [check] }
    const { id } = await host.call('group.create', { memberIds: Object.values(ids), mode: 'command', ...settings })
    host.model.script({
      lead: [
        command({ op: 'open', goal: 'The goal.' }, { op: 'assign', key: 'a', owner: 'dev', requirements: 'Do it.' }),
        command({ op: 'complete', report: 'Done.' }),
      ],
      dev: [
        call('bash', { command: `touch ${files}`, description: 'Write' }),
        command({ op: 'result', status: 'done', summary: 'Done.' }),
      ],
    })
    if ((await host.say(id, 'go')).work?.verdict !== 'verified') throw new Error('The work was not verified.')
    yield atMost(name, runs, limit)
  }
}
