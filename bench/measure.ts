import { execFileSync } from 'node:child_process'
import { setTimeout as pause } from 'node:timers/promises'
import { TestHost, type HostOptions } from '../test/support/host.ts'

export interface Row {
  name: string
  result: string
  target: string
  met: boolean
}

const format = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 })

export function atMost(name: string, value: number, limit: number): Row {
  return { name, result: format(value), target: format(limit), met: value <= limit }
}

export function ratio(name: string, [value, baseline]: [number, number], limit: number, unit = 'ms'): Row {
  const result = `${(value / baseline).toFixed(2)}× (${format(value)} against ${format(baseline)} ${unit})`
  return { name, result, target: `${limit}×`, met: value / baseline <= limit }
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN
}

export async function timed(task: () => unknown): Promise<number> {
  const start = performance.now()
  await task()
  return performance.now() - start
}

/** The medians of two measurements, taken in turn so that a noisy moment hits both. The first fifth warms up. */
export async function compare<Subject>(
  count: number,
  [first, second]: [Subject, Subject],
  measure: (subject: Subject) => Promise<number>,
): Promise<[number, number]> {
  const samples: [number[], number[]] = [[], []]
  for (let round = -Math.ceil(count / 5); round < count; round++) {
    const [a, b] = [await measure(first), await measure(second)]
    if (round < 0) continue
    samples[0].push(a)
    samples[1].push(b)
  }
  return [median(samples[0]), median(samples[1])]
}

export async function launch(options?: HostOptions): Promise<TestHost & AsyncDisposable> {
  const host = await new TestHost().launch(options)
  return Object.assign(host, { [Symbol.asyncDispose]: () => host.close() })
}

/** From starting the process until DSH, and Cohort if it is there, have answered. */
export async function bootMs(host: TestHost): Promise<number> {
  await host.stop()
  return timed(async () => {
    await host.start()
    await Promise.all([host.dsh('agentPreset.list'), host.options.bare || host.call('preferences.get', {})])
  })
}

/** A function that prompts a warm ordinary session, and gives the time until the model is asked. */
export async function promptTimer(host: TestHost): Promise<() => Promise<number>> {
  const { sessionId } = await host.dsh('session.create', { cwd: await host.folder() })
  await host.ask(sessionId, 'warm up')
  return async () => {
    await host.ask(sessionId, 'hello')
    return (host.model.of('ordinary').at(-1)?.at ?? Number.NaN) - host.typedAt
  }
}

export async function sendToRequestMs(host: TestHost, groupId: string): Promise<number> {
  const arrival = host.model.asked('dev', host.model.of('dev').length + 1)
  const start = performance.now()
  await host.call('group.send', { groupId, text: '#dev hello' })
  const { at } = await arrival
  await host.rest(groupId)
  return at - start
}

export async function megabytesAtRest(host: TestHost, idleMs: number): Promise<number> {
  await pause(idleMs)
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(host.pid)], { encoding: 'utf8' })) / 1024
}
