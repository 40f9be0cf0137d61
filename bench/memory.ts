import { call, command } from '../test/support/model.ts'
import { launch, megabytesAtRest, ratio, type Row } from './measure.ts'

const [FEW, MANY] = [20, 500]
/** Until V8 has been idle for a while, up to a third of the figure is garbage that it has had no reason to collect. */
const IDLE_MS = 45_000

export async function* memory(): AsyncIterable<Row> {
  await using host = await launch()
  const { groupId } = await host.team(['lead', 'dev'], { mode: 'command' })
  let works = 0
  async function megabytesAfter(count: number): Promise<number> {
    for (; works < count; works++) {
      host.model.reset()
      host.model.script({
        lead: [
          command(
            { op: 'open', goal: 'Write a file.' },
            { op: 'assign', key: 'a', owner: 'dev', requirements: 'Write it.' },
          ),
          command({ op: 'complete', report: 'It is written.' }),
        ],
        dev: [
          call('write', { file_path: `${works}.txt`, content: 'text' }),
          command({ op: 'result', status: 'done', summary: 'It is written.' }),
        ],
      })
      const { work } = await host.say(groupId, 'go')
      if (work?.state !== 'completed') throw new Error(`Work ${works + 1} is ${work?.state}.`)
    }
    return megabytesAtRest(host, IDLE_MS)
  }
  const few = await megabytesAfter(FEW)
  yield ratio(`Memory after ${MANY} works against after ${FEW}`, [await megabytesAfter(MANY), few], 1.25, 'MB')
}
