import { connect } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { setTimeout as pause } from 'node:timers/promises'
import { command } from '../test/support/model.ts'
import { pastedTexts, plainWords } from '../test/support/pasted.ts'
import type { TestHost } from '../test/support/host.ts'
import { compare, launch, ratio, timed, type Row } from './measure.ts'

const PASTED_BYTES = 250_000
const OWNERS = ['a', 'b', 'c']

/** Tells whoever connects how much processor time the host has used. */
const METER = `import { createServer } from 'node:net'
export function apply() {
  const server = createServer((socket) => socket.end(JSON.stringify(process.cpuUsage()))).unref()
  server.listen(0, '127.0.0.1', () => console.log('meter on port', server.address().port))
}`

export async function* pasted(): AsyncIterable<Row> {
  await using host = await launch()
  const { groupId } = await host.team(['dev'])
  // No model is asked, so that only the sending is timed.
  await host.call('group.pause', { groupId })
  const send = (text: string): Promise<number> =>
    timed(() => host.call('group.send', { groupId, text: `${text}\n\n\`code\` #dev` }))
  for (const [name, text] of Object.entries(pastedTexts(PASTED_BYTES)))
    yield ratio(
      `Sending 250 KB of ${name}, against plain words`,
      await compare(5, [text, plainWords(PASTED_BYTES)], send),
      10,
    )
}

export async function* plans(): AsyncIterable<Row> {
  await using host = await launch({ plugins: { meter: METER } })
  const { ids } = await host.team(['lead', ...OWNERS, ...Array.from({ length: 96 }, (_, index) => `m${index}`)])
  const newGroup = async (size: number, mode: 'open' | 'command'): Promise<string> => {
    host.model.reset()
    const memberIds = Object.values(ids).slice(0, size)
    return (await host.call('group.create', { memberIds, mode, workspace: await host.folder(), replyAllowance: 1000 }))
      .id
  }

  async function plan(size: number): Promise<number> {
    const groupId = await newGroup(1 + OWNERS.length, 'command')
    const assignments = Array.from({ length: size }, (_, index) => ({
      op: 'assign',
      key: `part-${index}`,
      owner: OWNERS[index % OWNERS.length],
      requirements: `Do part ${index}.`,
    }))
    host.model.script({
      lead: [
        command({ op: 'open', goal: 'Do all parts.' }, ...assignments),
        command({ op: 'complete', report: 'Done.' }),
      ],
    })
    host.model.otherwise = command({ op: 'result', status: 'done', summary: 'Done.' })
    return processorMs(host, groupId, 'go', size + 2)
  }
  const toAll = async (size: number): Promise<number> =>
    processorMs(host, await newGroup(size, 'open'), '#all hello', size)

  await plan(20)
  yield ratio('Processor time for a plan of 200 independent assignments against 20', await tenfold(plan, 20), 12)
  yield ratio('Processor time for `#all` to 100 members against 10', await tenfold(toAll, 10), 12)
}

/** The small case is measured before and after the large one, and averaged. */
async function tenfold(measure: (size: number) => Promise<number>, size: number): Promise<[number, number]> {
  const [before, large, after] = [await measure(size), await measure(10 * size), await measure(size)]
  return [large, (before + after) / 2]
}

async function processorMs(host: TestHost, groupId: string, text: string, calls: number): Promise<number> {
  const used = async (): Promise<number> => {
    const port = Number(/meter on port (\d+)/.exec(host.log)?.[1])
    const { user, system } = JSON.parse(await readText(connect(port, '127.0.0.1'))) as NodeJS.CpuUsage
    return (user + system) / 1000
  }
  const before = await used()
  await host.call('group.send', { groupId, text })
  // Reading the status after every event would be measured too.
  while (host.model.requests.length < calls) await pause(50)
  await host.rest(groupId)
  return (await used()) - before
}
