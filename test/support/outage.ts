// A provider's outage, on the simulated host's clock.
import { setImmediate as settle } from 'node:timers/promises'
import { command } from './model.ts'

export const MINUTE_MS = 60_000
export const HOUR_MS = 60 * MINUTE_MS
export const DOWN = { error: [503, 'Overloaded'] }
export const BAD_KEY = { error: [401, 'Invalid key sk-123'] }
export const LIMITED = { error: [429, 'Slow down'] }

/** A failure after which DSH tries again by itself. */
export const retried = (fault) => ({ ...fault, isRetried: true })

export const notified = async (host) =>
  (await host.call('notification.list', {})).notifications.map(({ text }) => text.en)

/** Moves the clock on from timer to timer, letting each have its consequences. */
export async function passTime({ clock }, ms) {
  const end = clock.now() + ms
  do {
    await settle()
    clock.advance(Math.max(0, Math.min(end, ...Array.from(clock.timers, ({ at }) => at)) - clock.now()))
  } while (clock.now() < end)
  await settle()
}

export function untilWaiting(host, groupId, count = 1) {
  return host.until(
    'group.status',
    { groupId },
    ({ dispatches }) => dispatches.filter(({ wait }) => wait?.for === 'provider').length === count,
  )
}

/** A work whose `runs` members all need a provider that is down for an hour. Gives the requests made in it, and the end. */
export async function anHourDown(host, runs, settings = {}) {
  const handles = Array.from({ length: runs }, (_, index) => `member${index}`)
  const members = Object.fromEntries(
    ['lead', ...handles].map((handle) => [handle, { permission: 'read-only', ...settings }]),
  )
  const { groupId } = await host.team(members, { mode: 'command', replyAllowance: runs + 2 })
  const orders = handles.map((owner) => ({ op: 'assign', key: owner, owner, requirements: 'Look.' }))
  host.model.script({
    lead: [command({ op: 'open', goal: 'Look.' }, ...orders), command({ op: 'complete', report: 'Seen.' })],
  })
  host.model.otherwise = DOWN
  await host.call('group.send', { groupId, text: 'go' })
  await untilWaiting(host, groupId, runs)
  await passTime(host, HOUR_MS)
  const probes = host.model.requests.length - 1
  host.model.otherwise = command({ op: 'result', status: 'done', summary: 'Looked.' })
  await passTime(host, 5 * MINUTE_MS)
  return { probes, status: await host.rest(groupId) }
}
