// Prints how many probes an hour's outage costs with the given number of runs waiting, for the benchmarks.
import { anHourDown } from '../support/outage.ts'
import { startSimulated } from '../support/simulated.ts'

const host = await startSimulated()
const { probes, status } = await anHourDown(host, Number(process.argv[2])).finally(() => host.close())
if (status.work.state !== 'completed') throw new Error('The work did not go on after the outage.')
console.log(probes)
