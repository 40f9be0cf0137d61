// `npm run simulate -- [count] [--from first] [--until rule]`, or `-- --run number` to replay one run with its trace.
import { parseArgs } from 'node:util'
import { simulate } from './run.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { run: { type: 'string' }, from: { type: 'string', default: '1' }, until: { type: 'string' } },
})
const [first, count] = values.run ? [Number(values.run), 1] : [Number(values.from), Number(positionals[0] ?? 1000)]
if (!Number.isInteger(first) || !Number.isInteger(count) || count < 1) {
  console.error('Give a count of runs, or --run and the number of one.')
  process.exit(2)
}

const totals = { runs: 0, failures: 0, crashes: 0, dispatches: 0, completedWorks: 0 }
for (let seed = first; seed < first + count; seed++) {
  const { violation, ends, crashes } = await simulate(seed, values.run ? console.log : undefined)
  if (violation) console.log(`run ${seed} broke "${violation.rule}": ${violation.detail}`)
  totals.runs++
  totals.failures += Number(violation !== null)
  totals.crashes += crashes
  totals.dispatches += ends.filter((end) => !end.startsWith('work')).length
  totals.completedWorks += ends.filter((end) => end === 'work completed').length
  if (values.until && violation?.rule === values.until) break
  if (process.stderr.isTTY) process.stderr.write(`${totals.runs} of ${count}\r`)
}
console.log(JSON.stringify(totals))
process.exitCode = totals.failures > 0 ? 1 : 0
