// `npm run bench -- [part…]`: every figure of docs/performance.md, each against its baseline in the same run.
import { cpus } from 'node:os'
import { setup } from '../test/support/template.ts'
import { browser } from './browser.ts'
import { copies } from './copies.ts'
import { cost } from './cost.ts'
import { home } from './home.ts'
import { pasted, plans } from './input.ts'
import { knowledge } from './knowledge.ts'
import { latency } from './latency.ts'
import type { Row } from './measure.ts'
import { memory } from './memory.ts'
import { outage } from './outage.ts'
import { proof } from './proof.ts'
import { queue } from './queue.ts'
import { scale } from './scale.ts'
import { workspaces } from './workspaces.ts'

const PARTS: Record<string, () => AsyncIterable<Row>> = {
  cost,
  queue,
  latency,
  scale,
  pasted,
  plans,
  memory,
  browser,
  home,
  knowledge,
  workspaces,
  copies,
  proof,
  outage,
}
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)
const unknown = wanted.find((name) => !Object.hasOwn(PARTS, name))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". They are: ${Object.keys(PARTS).join(', ')}.`)
  process.exit(2)
}

await setup()
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n`)
console.log('| Measure | Result | Target | Met |\n| --- | --- | --- | --- |')
for (const name of wanted) {
  for await (const row of PARTS[name]?.() ?? [])
    console.log(`| ${row.name} | ${row.result} | ${row.target} | ${row.met ? 'yes' : 'no'} |`)
}
