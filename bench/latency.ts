import { bootMs, compare, launch, promptTimer, ratio, sendToRequestMs, type Row } from './measure.ts'

export async function* latency(): AsyncIterable<Row> {
  await using host = await launch()
  await using bare = await launch({ bare: true })
  const { groupId } = await host.team(['dev'])
  const times = await compare(40, [() => sendToRequestMs(host, groupId), await promptTimer(bare)], (measure) =>
    measure(),
  )
  yield ratio("`group.send` to the model request, against the bare host's `session.prompt`", times, 1.5)
  yield ratio('Boot, against the bare host', await compare(9, [host, bare], bootMs), 1.2)
}
