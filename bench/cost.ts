// The reference job, and what Cohort adds to an ordinary session.
import { setTimeout as pause } from 'node:timers/promises'
import type { TestHost } from '../test/support/host.ts'
import { costOf, REFERENCE_GOAL, REFERENCE_SCRIPT, REFERENCE_TEAM } from '../test/support/reference-job.ts'
import { atMost, launch, median, promptTimer, ratio, type Row } from './measure.ts'

const RUNS = 5
const MODEL_MS = 300

export async function* cost(): AsyncIterable<Row> {
  await using host = await launch()
  await using bare = await launch({ bare: true })
  const { handOff, costs } = await referenceJobs(host, bare, () => host.folder())
  yield atMost('Reference job: model calls', median(costs.map(({ calls }) => calls)), 9)
  yield atMost('Reference job: bytes', median(costs.map(({ bytes }) => bytes)), 190_000)
  yield atMost('Reference job: uncached bytes', median(costs.map(({ uncached }) => uncached)), 88_000)
  yield ratio("Hand-off, against the bare host's prompt to request", handOff, 2)

  await using without = await launch({ config: { ordinarySessionTools: false } })
  const baseline = await ordinaryBytes(bare)
  yield atMost('Bytes added to an ordinary request', (await ordinaryBytes(host)) - baseline, 2000)
  yield atMost('The same with `ordinarySessionTools` off', (await ordinaryBytes(without)) - baseline, 0)
}

/** A hand-off lasts from the model's answer with a result to the next member's request. */
export async function referenceJobs(
  host: TestHost,
  bare: TestHost,
  newWorkspace: () => Promise<string>,
): Promise<{ handOff: [number, number]; costs: ReturnType<typeof costOf>[] }> {
  const prompt = await promptTimer(bare)
  const { ids } = await host.team(REFERENCE_TEAM)
  const [handOffs, prompts, costs]: [number[], number[], ReturnType<typeof costOf>[]] = [[], [], []]
  for (let run = -1; run < RUNS; run++) {
    const answeredAt: Record<string, number> = {}
    host.model.reset()
    for (const [who, replies] of Object.entries(REFERENCE_SCRIPT)) {
      host.model.script({
        [who]: replies.map((reply) => () => pause(MODEL_MS).then(() => ((answeredAt[who] = performance.now()), reply))),
      })
    }
    const { id } = await host.call('group.create', {
      memberIds: Object.values(ids),
      mode: 'command',
      workspace: await newWorkspace(),
    })
    await host.call('group.send', { groupId: id, text: REFERENCE_GOAL })
    await host.model.asked('captain', 2)
    if ((await host.rest(id)).work?.state !== 'completed') throw new Error('The reference job did not complete.')
    const baseline = [await prompt(), await prompt(), await prompt(), await prompt()]
    if (run < 0) continue
    for (const [from, to] of [
      ['a', 'b'],
      ['b', 'c'],
    ] as const)
      handOffs.push((await host.model.asked(to)).at - (answeredAt[from] ?? Number.NaN))
    prompts.push(...baseline)
    costs.push(costOf(host.model.requests))
  }
  return { handOff: [median(handOffs), median(prompts)], costs }
}

async function ordinaryBytes(host: TestHost): Promise<number> {
  await host.ask((await host.dsh('session.create', { cwd: await host.folder() })).sessionId, 'hello')
  return Buffer.byteLength(host.model.of('ordinary').at(-1)?.raw ?? '')
}
