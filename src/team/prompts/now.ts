const LOCAL = new Intl.DateTimeFormat('en-US', {
  weekday: 'long',
  year: 'numeric',
  month: 'long',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'longOffset',
})
const { timeZone } = LOCAL.resolvedOptions()

/** It comes with each turn as a message, so that all before it stays in the provider's cache. */
export function describeNow(now: number): string {
  return `Local time: ${LOCAL.format(now)} (${timeZone}).`
}
