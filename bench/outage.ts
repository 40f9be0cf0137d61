// An hour's outage, on the simulated host's clock. A probe is a request together with DSH's own retries of it.
import { join } from 'node:path'
import { execaNode } from 'execa'
import { atMost, type Row } from './measure.ts'

const PROBES = join(import.meta.dirname, '..', 'test', 'simulator', 'probes.ts')

export async function* outage(): AsyncIterable<Row> {
  for (const runs of [1, 50]) {
    const { stdout } = await execaNode(PROBES, [String(runs)])
    yield atMost(`Probes in an hour's outage, with ${runs} ${runs === 1 ? 'run' : 'runs'} waiting`, Number(stdout), 20)
  }
}
