import type { TestHost } from '../test/support/host.ts'
import { groupWithHistory } from './history.ts'
import { bootMs, compare, launch, megabytesAtRest, ratio, sendToRequestMs, timed, type Row } from './measure.ts'

const IDLE_MS = 5000

export async function* scale(): AsyncIterable<Row> {
  await using large = await launch()
  await using small = await launch()
  const both: [[TestHost, string], [TestHost, string]] = [
    [large, await groupWithHistory(large, { messages: 1_000_000, dispatches: 200_000, agents: 500 })],
    [small, await groupWithHistory(small, { messages: 1000, dispatches: 200, agents: 1 })],
  ]
  const name = (what: string): string => `${what}, with 1,000,000 messages against 1,000`

  yield ratio(
    name('Send to the model request'),
    await compare(30, both, ([host, groupId]) => sendToRequestMs(host, groupId)),
    1.5,
  )
  for (const [what, action] of [
    ['Latest page', 'group.messages'],
    ['Status', 'group.status'],
    ['Usage', 'group.usage'],
  ] as const) {
    yield ratio(
      name(what),
      await compare(200, both, ([host, groupId]) => timed(() => host.call(action, { groupId }))),
      1.5,
    )
  }
  yield ratio(name('Boot'), await compare(7, [large, small], bootMs), 1.5)

  await using bare = await launch({ bare: true })
  yield ratio(
    'Idle memory with that database, against the bare host',
    await compare(3, [large, bare], idleMegabytes),
    1.25,
    'MB',
  )
}

async function idleMegabytes(host: TestHost): Promise<number> {
  await bootMs(host)
  return megabytesAtRest(host, IDLE_MS)
}
